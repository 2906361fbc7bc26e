"""What everything else needs: errors, array types, translation and the formatting of numbers."""
