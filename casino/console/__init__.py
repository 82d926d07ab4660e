"""The operators' console, at `/admin/`."""
