"""The one write path. Sockets, REST, Celery, the console and bots all go through `writer`."""
