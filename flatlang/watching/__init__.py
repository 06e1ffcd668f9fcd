"""Follows a script as it runs: live in a terminal, or into an animation."""
