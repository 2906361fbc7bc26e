"""The window, the exports and the command line."""
