"""The site: settings, URLs, servers, commands, account pages and the console."""

__version__ = "0.3.0.dev0"
