"""A slider's journey as frames, for a GIF or a web page."""
