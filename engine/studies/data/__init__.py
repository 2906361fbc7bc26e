"""Look at a table: its cells, a summary of each column, and plots of one, two or every pair."""
