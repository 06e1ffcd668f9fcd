"""A picture of each example, which `docs/pictures/thumbnails.py` makes."""
