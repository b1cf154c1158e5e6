# One object in one image. A score that the model's method lacks is NaN.
# An object that is cut off, or outside `region`, gets no passes: its label is _unknown, and all its scores are NaN or 0.

# Values of `reasons`. Later releases may add more: treat any reason as "do not grasp".
string REASON_AMBIGUOUS="ambiguous"    # one of the known classes, but not clearly which
string REASON_UNKNOWN="unknown"        # none of the known classes
string REASON_WRONG_SIZE="wrong_size"  # too large or small for its label
string REASON_INVALID="invalid"        # the engine's output was not a number
string REASON_CUT_OFF="cut_off"        # partly outside the frame, or behind something
string REASON_GLARE="glare"            # too much of it is blown out
string REASON_BLURRED="blurred"        # smeared by motion, or out of focus

uint32 id                   # the same from frame to frame while the object stays in view
string label                # the most probable class, even when uncertain
float32 confidence          # mean probability of `label`, 0 to 1
float32[] probabilities     # mean over passes, in the order of the array's `class_names`
float32 entropy             # of `probabilities`, in nats
float32 scaled_entropy      # `entropy` within the range seen at calibration, 0 to 1
float32 mutual_information  # between prediction and pass, in nats
float32 variance            # over passes, of the probability of `label`
float32 novelty             # distance from the known objects in feature space, no unit
float32 aleatoric           # the noise scale that the network predicts, no unit
uint16 passes_used          # how many passes the decision took
bool uncertain true         # true: do not grasp
string[] reasons            # why it is uncertain; empty when it is not

sensor_msgs/RegionOfInterest roi  # in the image's own pixels

bool has_pose               # whether `pose` and `size` are filled in
geometry_msgs/Pose pose     # the centre, in metres in the header's frame; x along the object, z up from the table
geometry_msgs/Vector3 size  # length, width and height in metres; a height of 0 is unknown

geometry_msgs/Polygon outline      # in the image's own pixels; the box, if the model gives no outline
Footprint footprint                # also for an object that is flagged, flat or cut off
FailedTest[] failed_tests          # those behind `reasons`
builtin_interfaces/Time scored_at  # the stamp of the image that its scores come from
