"""Model formulas in R's notation: their terms, and edits to their text. No data is needed."""
