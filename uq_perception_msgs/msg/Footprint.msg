# The patch of table that something covers, as seen from straight above.

geometry_msgs/Polygon polygon  # on the table, in metres in the header's frame; empty if unknown
float32 height                 # of its top above the table, in metres; 0 is flat or unknown
