"""The checks on streams and rounds. They take events, and care not where those were stored."""
