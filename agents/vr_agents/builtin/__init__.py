"""What the built-in agents share: their constructor, and their parts for each problem."""
