"""Look at a table: its cells, a summary of each column, and plots of one or two."""
