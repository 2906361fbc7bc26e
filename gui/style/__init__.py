"""The look and the language of every widget, and the start of Qt."""
