"""What a study gives back: values, plots, tables and notes."""
