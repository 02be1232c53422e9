from importlib.util import find_spec

if find_spec("sb3_contrib") is None:
    collect_ignore_glob = ["*test_*.py"]
