"""The verbs of `vr-bench`. Each imports what is heavy only when it is called."""
