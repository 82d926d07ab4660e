"""A running site: its processes, and the cookies, sessions, logs and metrics of its requests."""
