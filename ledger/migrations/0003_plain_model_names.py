from django.db import migrations


class Migration(migrations.Migration):
    """Only the Python names change. The tables keep theirs, which outside programs rely on."""

    dependencies = [("ledger", "0002_append_only")]
    operations = [
        migrations.AlterModelTable("Highlight", "ledger_highlight"),
        migrations.RenameModel("Highlight", "NotableEvent"),
    ]
