"""The open document, and the work that runs in the background."""
