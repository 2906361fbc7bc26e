"""The models. `base` has the protocols, and `registry` lists them all."""
