# The decisions for one image. An empty array withdraws all earlier decisions.

std_msgs/Header header     # the image's header; when perception is silent, the time of noticing it
GraspDecision[] decisions  # in the order of the objects
