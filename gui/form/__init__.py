"""The controls of a tab, all made from the declarations of its settings."""
