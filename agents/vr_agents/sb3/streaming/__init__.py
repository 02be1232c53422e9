"""The deep agents on VRStreaming."""
