"""Many fits, over seeds, folds and settings, and the table of their results."""
