"""KNN: `search` finds the neighbours by one of the `algorithms`, and `votes` counts them."""
