"""The panels beside the tabs: Explain, and a lesson."""
