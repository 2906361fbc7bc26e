"""A report of chosen tabs, as one HTML file or a PDF."""
