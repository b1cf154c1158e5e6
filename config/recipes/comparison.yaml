# The default recipe, for comparing methods: FP32, ensembles of three, and no work shared by passes.
int8: false
members: 3
distinct_views: 15
training_only_dropout: 0
