"""Drawing a plot, with the same code for the screen and for every export."""
