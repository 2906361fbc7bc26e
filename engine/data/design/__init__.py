"""Design matrices: the named terms and columns that a linear model is fitted to."""
