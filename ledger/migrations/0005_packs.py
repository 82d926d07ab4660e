from typing import Any

from django.db import migrations, models

REFUSAL = "'the ledger is append-only'"
UNPACKED = (
    "NOT EXISTS (SELECT 1 FROM ledger_pack WHERE stream = OLD.stream AND last_version >="
    " OLD.version AND first_version BETWEEN OLD.version - 999 AND OLD.version)"
)
ABORT = f"BEGIN SELECT RAISE(ABORT, {REFUSAL}); END"
STATEMENTS = {
    "sqlite": [
        "DROP TRIGGER IF EXISTS ledger_event_no_delete",
        "CREATE TRIGGER ledger_event_no_delete BEFORE DELETE ON ledger_event"
        f" WHEN {UNPACKED} {ABORT}",
        f"CREATE TRIGGER ledger_pack_no_update BEFORE UPDATE ON ledger_pack {ABORT}",
        f"CREATE TRIGGER ledger_pack_no_delete BEFORE DELETE ON ledger_pack {ABORT}",
    ],
    "postgresql": [
        "DROP TRIGGER IF EXISTS ledger_event_append_only ON ledger_event",
        "CREATE TRIGGER ledger_event_append_only BEFORE UPDATE OR TRUNCATE"
        " ON ledger_event FOR EACH STATEMENT EXECUTE FUNCTION ledger_refuse()",
        "CREATE OR REPLACE FUNCTION ledger_refuse_unpacked() RETURNS trigger LANGUAGE plpgsql"
        f" SET enable_seqscan = off AS $$ BEGIN IF {UNPACKED} THEN RAISE EXCEPTION {REFUSAL}"
        " USING ERRCODE = 'restrict_violation'; END IF; RETURN OLD; END $$",
        "CREATE TRIGGER ledger_event_no_delete BEFORE DELETE"
        " ON ledger_event FOR EACH ROW EXECUTE FUNCTION ledger_refuse_unpacked()",
        "CREATE TRIGGER ledger_pack_append_only BEFORE UPDATE OR DELETE OR TRUNCATE"
        " ON ledger_pack FOR EACH STATEMENT EXECUTE FUNCTION ledger_refuse()",
        # The data is compressed already. PostgreSQL need not try again.
        "ALTER TABLE ledger_pack ALTER data SET STORAGE EXTERNAL",
    ],
}


def add_triggers(apps: Any, editor: Any) -> None:
    for statement in STATEMENTS[editor.connection.vendor]:
        editor.execute(statement)


class Migration(migrations.Migration):
    dependencies = [("ledger", "0004_staff_index")]
    operations = [
        migrations.CreateModel(
            name="Pack",
            fields=[
                (
                    "pk",
                    models.CompositePrimaryKey(
                        "stream",
                        "first_version",
                        blank=True,
                        editable=False,
                        primary_key=True,
                        serialize=False,
                    ),
                ),
                ("stream", models.TextField()),
                ("first_version", models.IntegerField()),
                ("last_version", models.IntegerField()),
                ("at", models.BigIntegerField()),
                ("previous", models.BinaryField(max_length=32)),
                ("hash", models.BinaryField(max_length=32)),
                ("data", models.BinaryField()),
            ],
            options={
                "indexes": [
                    models.Index(fields=["stream", "at", "first_version"], name="pack_times")
                ]
            },
        ),
        migrations.RunPython(add_triggers),
    ]
