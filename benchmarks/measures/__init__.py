"""Each module measures one thing, and yields lines of text."""
