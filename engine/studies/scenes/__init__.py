"""Training rows, test points and a picture of them, for studies that draw a fit over data."""
