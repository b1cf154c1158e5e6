Poison poison_stamp
JointValue[] positions
