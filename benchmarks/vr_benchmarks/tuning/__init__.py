"""Choosing hyperparameters, with the same budget for every agent."""
