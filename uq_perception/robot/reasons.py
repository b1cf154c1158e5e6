"""The reasons of `GraspDecision` that perception's flag does not already name."""

ACCEPTED = "accepted"
STALE, BAD_STAMP, FLAGGED_BEFORE = "stale", "bad_stamp", "flagged_before"
NOT_GRASPABLE, NOT_REQUESTED = "not_graspable", "not_requested"
NO_POSE, NO_HEIGHT = "no_pose", "no_height"
UNREACHABLE, TOO_WIDE, GRASP_FAILED = "unreachable", "too_wide", "grasp_failed"
CROWDED, UNSEEN, CHANGED = "crowded", "unseen", "changed"
