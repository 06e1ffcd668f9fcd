"""Shows a script in a terminal as it runs."""
