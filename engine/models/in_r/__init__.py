"""The longer of the models' lines of R. Each model's `in_r` loads its own when it is asked."""
