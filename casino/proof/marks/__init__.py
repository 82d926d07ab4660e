"""The signed mark that a clean audit leaves, and from which the next one starts."""
