"""The planner's and the bound's parts for VRCorrelation."""
