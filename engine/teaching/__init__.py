"""Explanations and lessons: data files whose words are filled in with a result's numbers."""
