"""The whole of the user’s work as one value, with its presets and its file."""
