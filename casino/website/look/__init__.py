"""The site's own logo and colours."""
