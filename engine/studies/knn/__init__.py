"""Classify points in the plane, and see how the boundary and the errors change with K."""
