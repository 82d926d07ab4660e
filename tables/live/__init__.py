"""What a play process serves itself: the sockets of tables and rooms, and REST commands."""
