"""The `vr-bench` command."""
