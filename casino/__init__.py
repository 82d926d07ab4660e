"""The site: settings, URLs, servers, commands, account pages and the console."""
