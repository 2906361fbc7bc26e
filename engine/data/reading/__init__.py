"""From files to tables. `reader.read_table` is the way in."""
