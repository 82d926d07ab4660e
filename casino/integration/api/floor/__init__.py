"""Running the floor: what the console does, for a key. Each endpoint calls the console's code."""
