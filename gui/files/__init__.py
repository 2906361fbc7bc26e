"""Opening tables and projects, saving, and recovery."""
