"""VRCorrelation: resource blocks for users whose data is correlated."""
