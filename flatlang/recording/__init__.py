"""Follows a script as it runs, and leaves an animation or a page that replays it."""
