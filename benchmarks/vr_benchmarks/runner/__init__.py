"""From a sweep to its finished runs."""
