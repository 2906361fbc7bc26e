"""Results as files and text: tables, commands and the contents of a report."""
