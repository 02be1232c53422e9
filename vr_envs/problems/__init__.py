"""What a problem must declare, and a folder for each problem."""
