"""Moves the rows of six tables of who did what into one log."""

from collections.abc import Iterator
from itertools import islice
from typing import Any

import django.db.models.deletion
from django.conf import settings
from django.db import migrations, models

import ledger.clock

_ROWS_AT_ONCE = 1000


def _entries(apps: Any) -> Iterator[dict[str, Any]]:
    def rows(model: str, *columns: str, **renamed: Any) -> Any:
        stored = apps.get_model("console", model).objects.order_by("id")
        return stored.values("at", "reason", *columns, **renamed).iterator()

    player = models.F("player_id")
    for row in rows("StaffChange", "actor_id", "before", "after", subject_id=models.F("member_id")):
        data = {"before": row.pop("before"), "after": row.pop("after")}
        yield row | {"kind": "staff_changed", "data": data}
    for row in rows("ResetLink", "actor_id", subject_id=player):
        yield row | {"kind": "reset_link_given"}
    for row in rows("Acknowledgement", "actor_id", "alarm_id"):
        yield row | {"kind": "alarm_acknowledged"}
    for row in rows("Resend", "actor_id", "what"):
        data = {"what": row.pop("what")}
        yield row | {"kind": "webhook_resent", "data": data}
    for row in rows("CommandRun", "user", "command", "stream", "version", subject_id=player):
        data = {"user": row.pop("user"), "command": row.pop("command")}
        yield row | {"kind": "command_run", "data": data}
    yield from rows("KeyAction", "actor_id", kind=models.F("what"), subject_id=player)


def fill_the_log(apps: Any, schema_editor: Any) -> None:
    log, entries = apps.get_model("console", "LogEntry"), _entries(apps)
    while some := list(islice(entries, _ROWS_AT_ONCE)):
        log.objects.bulk_create(log(**entry) for entry in some)
    # The console's permissions belonged to StaffChange. Whoever holds one must keep it.
    types = apps.get_model("contenttypes", "ContentType").objects
    types.filter(app_label="console", model="staffchange").update(model="logentry")


def _player() -> Any:
    return models.ForeignKey(
        db_constraint=False,
        db_index=False,
        null=True,
        on_delete=django.db.models.deletion.DO_NOTHING,
        related_name="+",
        to=settings.AUTH_USER_MODEL,
    )


class Migration(migrations.Migration):
    dependencies = [
        ("console", "0008_looks_at_rooms"),
        ("contenttypes", "0002_remove_content_type_name"),
    ]

    operations = [
        migrations.CreateModel(
            name="LogEntry",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("at", models.BigIntegerField(default=ledger.clock.now)),
                (
                    "kind",
                    models.TextField(
                        choices=[
                            ("staff_changed", "Staff changed"),
                            ("reset_link_given", "Reset link given"),
                            ("alarm_acknowledged", "Alarm acknowledged"),
                            ("webhook_resent", "Webhook resent"),
                            ("command_run", "Command run"),
                            ("key_made", "API key made"),
                            ("key_revoked", "API key revoked"),
                            ("player_made", "Outside player made"),
                            ("player_renamed", "Outside player renamed"),
                            ("session_given", "Token and launch link given"),
                        ]
                    ),
                ),
                ("actor", _player()),
                ("subject", _player()),
                ("reason", models.TextField(default="")),
                ("data", models.JSONField(default=dict)),
                (
                    "alarm",
                    models.OneToOneField(
                        null=True,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="acknowledgement",
                        to="tables.incident",
                    ),
                ),
                ("stream", models.TextField(default="")),
                ("version", models.IntegerField(default=0)),
            ],
            options={
                "default_permissions": (),
                "permissions": [
                    ("read_reports", "Can read reports and significant events"),
                    ("prove_books", "Can read the ledger, start audits and download the evidence"),
                    ("run_floor", "Can change games and tables, pause, and void"),
                    ("protect_players", "Can suspend players and set their limits"),
                    ("adjust_balances", "Can adjust balances"),
                ],
                "indexes": [
                    models.Index(fields=["kind", "at"], name="log_by_kind"),
                    models.Index(fields=["stream", "version"], name="log_by_event"),
                ],
            },
        ),
        migrations.RunPython(fill_the_log),
        migrations.DeleteModel(name="Acknowledgement"),
        migrations.DeleteModel(name="CommandRun"),
        migrations.DeleteModel(name="KeyAction"),
        migrations.DeleteModel(name="Resend"),
        migrations.DeleteModel(name="ResetLink"),
        migrations.DeleteModel(name="StaffChange"),
    ]
