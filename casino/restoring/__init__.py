"""Keeps a restore from giving back rights, or player numbers, that were taken since the backup."""
