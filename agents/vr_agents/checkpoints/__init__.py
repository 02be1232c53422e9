"""How agents are saved and loaded."""
