"""The models. `base` defines one, `singles` lists those that are not ensembles, `registry` all."""
