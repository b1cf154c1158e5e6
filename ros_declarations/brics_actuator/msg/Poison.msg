string originator
string description
float32 qos
