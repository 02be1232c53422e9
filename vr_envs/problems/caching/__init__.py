"""UAVCaching: caching the 360° video that UAVs deliver."""
