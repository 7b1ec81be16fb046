"""A search for the best settings, with Optuna."""
