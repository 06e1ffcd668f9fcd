"""HashLife for any `on cell` that goes by nearby cells alone: each square of cells has its future worked out once."""
