"""Exporting a slider or a player as a GIF or a web page."""
