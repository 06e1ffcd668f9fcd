import sys

# `python -m` puts the current folder first, where a user's random.py would stand in for Python's own.
if not sys.flags.safe_path:
    sys.path.append(sys.path.pop(0))

from flatlang.cli.main import main

main()
