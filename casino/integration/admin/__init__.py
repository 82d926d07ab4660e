"""This app's pages in the console. Importing the package registers them with its site."""

from casino.integration.admin import keys, webhooks

__all__ = ["keys", "webhooks"]
