"""A world as something to look at: glyphs, images and drawings for a terminal."""
