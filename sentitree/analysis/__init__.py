"""Pure functions and metrics over batches of trees. Nothing here knows a trainer or a logger."""
