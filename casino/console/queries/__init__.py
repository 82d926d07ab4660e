"""What the pages read. Each function makes a fixed number of queries, and writes nothing."""
