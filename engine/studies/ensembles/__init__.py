"""Step through an ensemble member by member, and see why it helps."""
