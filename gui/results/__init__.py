"""A result on screen: its headline, plots, tables and grid."""
