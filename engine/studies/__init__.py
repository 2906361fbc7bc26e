"""The experiments, one for each tab. `base` says what a study is, and `registry` lists them."""
