"""What players type, and how it is checked."""
