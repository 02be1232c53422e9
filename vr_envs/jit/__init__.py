"""How code is compiled."""
