"""The baseline: one average blackjack command, stored the textbook way with DRF and the ORM.

It plays no game, which favours it, and runs on the fastest server found for it:

    python baseline.py                       # creates the schema and prints a token
    granian --interface wsgi --workers 2 --blocking-threads 1 --port 8100 baseline:application

BASELINE_SQLITE names its SQLite file; BASELINE_POSTGRES_PORT selects PostgreSQL on loopback.
"""

import hashlib
import os
from typing import Any

import django
from django.conf import settings

database: dict[str, Any]
if port := os.environ.get("BASELINE_POSTGRES_PORT"):
    database = {
        "ENGINE": "django.db.backends.postgresql",
        "NAME": "baseline",
        "USER": "postgres",
        "HOST": "127.0.0.1",
        "PORT": port,
    }
else:
    database = {
        "ENGINE": "django.db.backends.sqlite3",
        "NAME": os.environ["BASELINE_SQLITE"],
        "OPTIONS": {
            "transaction_mode": "IMMEDIATE",
            "timeout": 30,
            "init_command": "PRAGMA journal_mode=WAL; PRAGMA synchronous=FULL",
        },
    }

settings.configure(
    SECRET_KEY="baseline",
    ALLOWED_HOSTS=["127.0.0.1"],
    ROOT_URLCONF=__name__,
    USE_TZ=True,
    DEFAULT_AUTO_FIELD="django.db.models.BigAutoField",
    DATABASES={"default": database | {"CONN_MAX_AGE": None}},
    INSTALLED_APPS=[
        "django.contrib.auth",
        "django.contrib.contenttypes",
        "django.contrib.sessions",
        "rest_framework",
        "rest_framework.authtoken",
    ],
    MIDDLEWARE=[
        "django.middleware.security.SecurityMiddleware",
        "django.contrib.sessions.middleware.SessionMiddleware",
        "django.middleware.common.CommonMiddleware",
        "django.middleware.csrf.CsrfViewMiddleware",
        "django.contrib.auth.middleware.AuthenticationMiddleware",
    ],
    REST_FRAMEWORK={
        "DEFAULT_RENDERER_CLASSES": ["rest_framework.renderers.JSONRenderer"],
        "DEFAULT_AUTHENTICATION_CLASSES": ["rest_framework.authentication.TokenAuthentication"],
    },
)
django.setup()

from django.contrib.auth.models import User  # noqa: E402
from django.core.management import call_command  # noqa: E402
from django.core.wsgi import get_wsgi_application  # noqa: E402
from django.db import connection, models, transaction  # noqa: E402
from django.urls import path  # noqa: E402
from rest_framework import serializers  # noqa: E402
from rest_framework.authtoken.models import Token  # noqa: E402
from rest_framework.decorators import api_view  # noqa: E402
from rest_framework.response import Response  # noqa: E402

TABLES = 256
EVENTS_PER_COMMAND = 4
VIEW = {
    "phase": "playing",
    "dealer": ["9H"],
    "spots": [{"cards": ["AS", "KD", "3C"], "stake": 1000}],
}


class Row(models.Model):
    class Meta:
        abstract = True
        app_label = "baseline"


class Table(Row):
    version = models.IntegerField(default=0)
    view = models.JSONField(default=dict)


class Wallet(Row):
    balance = models.BigIntegerField(default=0)


class Event(Row):
    stream = models.IntegerField()
    version = models.IntegerField()
    payload = models.JSONField()
    hash = models.CharField(max_length=64)

    class Meta(Row.Meta):
        unique_together = [("stream", "version")]


class Command(serializers.Serializer[Any]):
    id = serializers.CharField()
    version = serializers.IntegerField()
    type = serializers.ChoiceField(["hit", "stand"])


@api_view(["POST"])
def command(request: Any, number: int) -> Response:
    Command(data=request.data).is_valid(raise_exception=True)
    with transaction.atomic():
        table = Table.objects.select_for_update().get(pk=number)
        for _ in range(EVENTS_PER_COMMAND):
            table.version += 1
            Event.objects.create(
                stream=number,
                version=table.version,
                payload={"card": "AS", "spot": 1},
                hash=hashlib.sha256(request.data["id"].encode()).hexdigest(),
            )
        table.view = VIEW
        table.save()
        Wallet.objects.filter(pk=number).update(balance=models.F("balance") + 1)
    return Response({"view": VIEW})


urlpatterns = [path("tables/<int:number>", command)]
application = get_wsgi_application()

if __name__ == "__main__":
    call_command("migrate", verbosity=0)
    with connection.schema_editor() as editor:
        for model in (Table, Wallet, Event):
            editor.create_model(model)
    for model in (Table, Wallet):
        model.objects.bulk_create(model() for _ in range(TABLES))
    print(Token.objects.create(user=User.objects.create(username="load")).key)
