"""Forms that are sent twice, or from a tab that has gone out of date."""
