"""Design matrices: the named columns that a linear model is fitted to."""
