"""The rules for VRStreaming: clients that decide for each user alone, and `greedy`."""
