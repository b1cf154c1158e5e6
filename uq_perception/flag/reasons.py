"""Why an object is flagged, as the messages spell it."""

AMBIGUOUS, UNKNOWN, WRONG_SIZE, INVALID = "ambiguous", "unknown", "wrong_size", "invalid"
CUT_OFF, GLARE, BLURRED = "cut_off", "glare", "blurred"

DOUBTS = frozenset({AMBIGUOUS, CUT_OFF, GLARE, BLURRED})  # which another look may settle
FOREIGN = frozenset({UNKNOWN, WRONG_SIZE})  # evidence that the object is none of the classes
