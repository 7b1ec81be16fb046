"""Saved models and prediction. Imports neither Lightning nor MLflow, so it starts quickly."""
