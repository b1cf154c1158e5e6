# The default recipe, for comparing methods: FP32 only, and ensembles of three.
int8: false
members: 3
