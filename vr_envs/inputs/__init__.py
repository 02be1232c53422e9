"""How users' files and code come in."""
