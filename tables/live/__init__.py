"""The socket: commands in, and every change to a table out to those who watch it."""
