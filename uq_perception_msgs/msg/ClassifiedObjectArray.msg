# Everything found in one image.

std_msgs/Header header      # the image's header; with `target_frame` set, that is its frame_id
ClassifiedObject[] objects  # empty for an empty table, and for a refused frame
bool frame_ok false         # false: the frame was refused, and says nothing about the table
string frame_error          # why the frame was refused; empty when `frame_ok`
string model_id             # identifies the bundle's weights and thresholds
string[] class_names        # the order of each object's `probabilities`
float32 inference_ms        # from decoded image to flags, in milliseconds

builtin_interfaces/Time changed_at  # the stamp of the first image with these very pixels
geometry_msgs/Pose camera_pose      # of the image's optical frame, in the header's frame
geometry_msgs/Polygon view          # the part of the table that the image shows; empty if unknown
Footprint[] unclaimed               # what is not bare table, outside every object's outline; with height 0, where depth measured nothing
