from typing import Any

import django.db.models.deletion
from django.conf import settings
from django.db import migrations, models

DAY = 86_400_000_000
WRITERS_LOCK = 21_000_021
SOURCES = {"tables_total": "quarter", "ledger_highlight": "at"}
CHANGES = (("INSERT", "NEW"), ("UPDATE", "NEW"), ("DELETE", "OLD"))


def take_back(time: str, least: str, greatest: str) -> str:
    day = f"{greatest}({time} / {DAY} * {DAY}, 0)"
    return (
        f"UPDATE tables_rollupprogress SET valid_until = {least}(valid_until, {day}),"
        f" watched_until = {day}, revision = revision + 1"
        f" WHERE id = 1 AND {time} < {greatest}(valid_until, watched_until)"
    )


def sqlite_triggers(table: str, time: str) -> list[str]:
    return [
        f"CREATE TRIGGER {table}_rollups_{verb.lower()} AFTER {verb} ON {table}"
        f" WHEN {row}.{time} <"
        " (SELECT max(valid_until, watched_until) FROM tables_rollupprogress WHERE id = 1)"
        f" BEGIN {take_back(f'{row}.{time}', 'min', 'max')}; END"
        for verb, row in CHANGES
    ]


def postgresql_triggers(table: str, time: str) -> list[str]:
    """They run once for each statement, so a batch of play pays for them once."""
    function = (
        f"CREATE OR REPLACE FUNCTION {table}_rollups() RETURNS trigger LANGUAGE plpgsql AS $$"
        f" DECLARE earliest bigint; BEGIN SELECT min({time}) INTO earliest FROM changed;"
        f" IF earliest IS NOT NULL THEN PERFORM pg_advisory_xact_lock_shared({WRITERS_LOCK});"
        f" {take_back('earliest', 'least', 'greatest')}; END IF; RETURN NULL; END $$"
    )
    return [function] + [
        f"CREATE TRIGGER {table}_rollups_{verb.lower()} AFTER {verb} ON {table} REFERENCING {row}"
        f" TABLE AS changed FOR EACH STATEMENT EXECUTE FUNCTION {table}_rollups()"
        for verb, row in CHANGES
    ]


def add_triggers(apps: Any, editor: Any) -> None:
    triggers = sqlite_triggers if editor.connection.vendor == "sqlite" else postgresql_triggers
    for table, time in SOURCES.items():
        for statement in triggers(table, time):
            editor.execute(statement)


def drop_row_ids(apps: Any, editor: Any) -> None:
    """With a row id, SQLite would store each key twice: in the table, and in its index."""
    if editor.connection.vendor != "sqlite":
        return
    for name in ("CashierRollup", "GameRollup", "PlayerRollup"):
        model = apps.get_model("tables", name)
        creation, _ = editor.table_sql(model)
        editor.delete_model(model)
        editor.execute(f"{creation} WITHOUT ROWID")


class Migration(migrations.Migration):
    """`casino migrate` fills the new tables afterwards, a day at a time."""

    dependencies = [
        ("ledger", "0004_staff_index"),
        ("tables", "0009_fill_players_shown"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="CashierRollup",
            fields=[
                ("span", models.BigIntegerField()),
                ("start", models.BigIntegerField()),
                (
                    "pk",
                    models.CompositePrimaryKey(
                        "span",
                        "start",
                        "type",
                        "is_bot",
                        blank=True,
                        editable=False,
                        primary_key=True,
                        serialize=False,
                    ),
                ),
                ("type", models.TextField()),
                ("is_bot", models.BooleanField()),
                ("events", models.BigIntegerField()),
                ("amount", models.BigIntegerField()),
            ],
        ),
        migrations.CreateModel(
            name="GameRollup",
            fields=[
                ("span", models.BigIntegerField()),
                ("start", models.BigIntegerField()),
                (
                    "pk",
                    models.CompositePrimaryKey(
                        "span",
                        "start",
                        "game",
                        "game_version",
                        "is_bot",
                        blank=True,
                        editable=False,
                        primary_key=True,
                        serialize=False,
                    ),
                ),
                ("game", models.TextField()),
                ("game_version", models.IntegerField()),
                ("is_bot", models.BooleanField()),
                ("rounds", models.BigIntegerField()),
                ("dealt", models.BigIntegerField()),
                ("bet", models.BigIntegerField()),
                ("staked", models.BigIntegerField()),
                ("net", models.BigIntegerField()),
                ("spot_squares", models.FloatField()),
                ("table_bet_squares", models.FloatField()),
                ("table_net_squares", models.FloatField()),
            ],
        ),
        migrations.CreateModel(
            name="RollupProgress",
            fields=[
                ("id", models.IntegerField(primary_key=True, serialize=False)),
                ("valid_until", models.BigIntegerField(default=0)),
                ("watched_until", models.BigIntegerField(default=0)),
                ("revision", models.BigIntegerField(default=0)),
            ],
        ),
        migrations.CreateModel(
            name="PlayerRollup",
            fields=[
                ("span", models.BigIntegerField()),
                ("start", models.BigIntegerField()),
                (
                    "pk",
                    models.CompositePrimaryKey(
                        "span",
                        "start",
                        "player_id",
                        "table",
                        "game",
                        "game_version",
                        blank=True,
                        editable=False,
                        primary_key=True,
                        serialize=False,
                    ),
                ),
                ("table", models.TextField()),
                ("game", models.TextField()),
                ("game_version", models.IntegerField()),
                ("rounds", models.BigIntegerField()),
                ("dealt", models.BigIntegerField()),
                ("bet", models.BigIntegerField()),
                ("staked", models.BigIntegerField()),
                ("net", models.BigIntegerField()),
                ("spot_squares", models.FloatField()),
                ("bet_squares", models.FloatField()),
                ("net_squares", models.FloatField()),
                (
                    "player",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
        ),
        migrations.RunPython(drop_row_ids),
        migrations.RunPython(add_triggers),
    ]
