"""Who gets in: names, sessions, lock-outs, rate limits, breaks and closing."""
