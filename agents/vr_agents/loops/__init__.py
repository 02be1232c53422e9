"""The loops in which an agent plays and trains."""
