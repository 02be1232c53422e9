"""VRStreaming: users who walk while they watch 360° video from a playback buffer."""
