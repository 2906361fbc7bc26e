"""Where rows come from: simulated populations, hand-placed points, bundled tables and files."""
