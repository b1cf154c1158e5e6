"""The one store of what people have taught, and the bundle that is made from it."""
