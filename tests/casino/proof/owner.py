"""A dishonest owner of the database: drops the triggers, and then edits what they like."""

import json

from django.db import connection

from ledger.chain import GENESIS, link
from ledger.models import Event, Stack, Wallet
from tables import models

_HEADS = {
    "table": models.Table,
    "wallet": Wallet,
    "stack": Stack,
    "game": models.Game,
    "room": models.Room,
}


class Owner:
    def __init__(self):
        tables = "('ledger_event', 'ledger_pack', 'proof_checkpoint')"
        if connection.vendor == "sqlite":
            query = f"SELECT name FROM sqlite_master WHERE type='trigger' AND tbl_name IN {tables}"
        else:
            query = (
                "SELECT tgname || ' ON ' || relname FROM pg_trigger"
                f" JOIN pg_class c ON c.oid = tgrelid WHERE relname IN {tables}"
            )
        for (trigger,) in self.run(query):
            self.run(f"DROP TRIGGER {trigger}")

    def run(self, statement, *values):
        with connection.cursor() as cursor:
            cursor.execute(statement, values or None)
            return cursor.fetchall() if cursor.description else []

    def edit(self, event, **changes):
        payload = json.dumps(json.loads(event.payload) | changes, separators=(",", ":"))
        self.set(event, payload=payload)

    def set(self, event, **columns):
        Event.objects.filter(stream=event.stream, version=event.version).update(**columns)

    def remove(self, stream, first, last=2**31 - 1):
        Event.objects.filter(stream=stream, version__range=(first, last)).delete()

    def rehash(self, stream):
        """Numbers and hashes the stream afresh, and makes its head row agree."""
        events = list(Event.objects.filter(stream=stream).order_by("version"))
        self.remove(stream, 1)
        head = GENESIS
        for version, event in enumerate(events, 1):
            head = link(head, stream, version, event.type, event.at, event.payload.encode())
            event.version, event.hash = version, head
        Event.objects.bulk_create(events)
        kind, _, key = stream.partition(":")
        _HEADS[kind].objects.filter(pk=key).update(version=len(events), hash=head)
