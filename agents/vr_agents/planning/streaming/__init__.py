"""The planner for VRStreaming."""
