"""How work is run: progress, threads, the cache and compiled kernels."""
