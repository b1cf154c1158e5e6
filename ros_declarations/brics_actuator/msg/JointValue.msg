builtin_interfaces/Time timestamp
string joint_uri
string unit
float64 value
