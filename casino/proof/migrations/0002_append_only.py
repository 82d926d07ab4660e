from typing import Any

from django.db import migrations

STATEMENTS = {
    "sqlite": [
        f"CREATE TRIGGER proof_checkpoint_no_{verb.lower()} BEFORE {verb} ON proof_checkpoint"
        " BEGIN SELECT RAISE(ABORT, 'the ledger is append-only'); END"
        for verb in ("UPDATE", "DELETE")
    ],
    "postgresql": [
        "CREATE TRIGGER proof_checkpoint_append_only BEFORE UPDATE OR DELETE OR TRUNCATE"
        " ON proof_checkpoint FOR EACH STATEMENT EXECUTE FUNCTION ledger_refuse()",
    ],
}


def add_triggers(apps: Any, editor: Any) -> None:
    for statement in STATEMENTS[editor.connection.vendor]:
        editor.execute(statement)


class Migration(migrations.Migration):
    dependencies = [("proof", "0001_initial"), ("ledger", "0002_append_only")]
    operations = [migrations.RunPython(add_triggers)]
