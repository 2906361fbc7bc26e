"""Judge predictions: a confusion matrix, scores with a threshold, or numeric errors."""
