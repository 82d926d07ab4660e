"""The processes of a running site: the web server, and Celery's worker and beat."""
