"""What makes two runs the same, and where they are kept."""
