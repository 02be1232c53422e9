"""Pictures of a network: a map, the running score, and whatever its problem adds."""

FRAMES_PER_SECOND = 20
