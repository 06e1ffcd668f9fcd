"""What the stages say to each other: types, a world's outline, the checked tree and compiled code."""
