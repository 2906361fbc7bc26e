"""Scripts in R. `script.write` is the way in, and each model has its own `in_r`."""
