"""The web table and the replay."""
