"""A world as something to look at: glyphs, images, animations and drawings for a terminal."""
