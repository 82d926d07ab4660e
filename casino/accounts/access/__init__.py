"""Who gets in: names, sessions, lock-outs, breaks and closing."""
