"""The machinery of KNN: `search` finds neighbours by one of the `routes`, and `tally` votes."""
