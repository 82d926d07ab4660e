"""One web process: Django as WSGI, with the socket, the writer and `/healthz` beside it."""

import os

import django

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "casino.settings")
django.setup()

from casino.serving.site import Site  # noqa: E402

application = Site()
