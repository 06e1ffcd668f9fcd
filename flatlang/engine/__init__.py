"""The world and its stepping. It knows no syntax: a script reaches it as an outline and Python functions."""
