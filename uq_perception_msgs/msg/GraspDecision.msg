# Grasp or skip, for one object.

# Values of `reason`. Later releases may add more.
string REASON_ACCEPTED="accepted"            # the only reason that comes with `grasp` true
string REASON_UNKNOWN="unknown"              # flagged: none of the known classes
string REASON_AMBIGUOUS="ambiguous"          # flagged: not clearly which class
string REASON_CUT_OFF="cut_off"              # flagged: not in full view
string REASON_GLARE="glare"                  # flagged: blown out
string REASON_BLURRED="blurred"              # flagged: smeared
string REASON_FLAGGED_BEFORE="flagged_before"  # accepted now, but flagged in as many recent frames
string REASON_INVALID="invalid"              # the message is incomplete or contradicts itself
string REASON_STALE="stale"                  # the image is too old, or older than one before it
string REASON_BAD_STAMP="bad_stamp"          # the image's stamp is zero or in the future
string REASON_NOT_GRASPABLE="not_graspable"  # a known class that is never grasped
string REASON_NOT_REQUESTED="not_requested"  # a known class that the goal did not ask for
string REASON_NO_POSE="no_pose"              # pick only: perception gave no position that the arm can use
string REASON_NO_HEIGHT="no_height"          # pick only: neither depth, the bundle nor `class_heights` gives its height
string REASON_UNREACHABLE="unreachable"      # pick only: outside the arm's reach
string REASON_TOO_WIDE="too_wide"            # pick only: wider than the open gripper
string REASON_CROWDED="crowded"              # pick only: every grasp would touch a neighbour
string REASON_UNSEEN="unseen"                # pick only: a finger would come down where no look could see
string REASON_CHANGED="changed"              # pick only: it was flagged or gone each time the arm reached for it
string REASON_GRASP_FAILED="grasp_failed"    # pick only: the gripper came up empty

ClassifiedObject object  # as perception published it
bool grasp false         # true: it is what its label says, and may be grasped; check `object.has_pose`
string reason            # one of the constants above

bool has_grasp                 # it is granted, and this image shows room for the fingers
geometry_msgs/Pose grasp_pose  # between the fingertips, in the header's frame; they close along y, and z is up
float32 opening                # between the fingers as they come down, in metres
