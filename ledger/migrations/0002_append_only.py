from typing import Any

from django.db import migrations

REFUSAL = "'the ledger is append-only'"
STATEMENTS = {
    "sqlite": [
        f"CREATE TRIGGER ledger_event_no_{verb.lower()} BEFORE {verb} ON ledger_event"
        f" BEGIN SELECT RAISE(ABORT, {REFUSAL}); END"
        for verb in ("UPDATE", "DELETE")
    ],
    "postgresql": [
        "CREATE FUNCTION ledger_refuse() RETURNS trigger LANGUAGE plpgsql AS"
        f" $$ BEGIN RAISE EXCEPTION {REFUSAL} USING ERRCODE = 'restrict_violation'; END $$",
        "CREATE TRIGGER ledger_event_append_only BEFORE UPDATE OR DELETE OR TRUNCATE"
        " ON ledger_event FOR EACH STATEMENT EXECUTE FUNCTION ledger_refuse()",
    ],
}


def add_triggers(apps: Any, editor: Any) -> None:
    for statement in STATEMENTS[editor.connection.vendor]:
        editor.execute(statement)


class Migration(migrations.Migration):
    dependencies = [("ledger", "0001_initial")]
    operations = [migrations.RunPython(add_triggers)]
