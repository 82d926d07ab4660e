from django.db import migrations


class Migration(migrations.Migration):
    """Only the Python names change. The tables keep theirs, which outside programs rely on."""

    dependencies = [("tables", "0003_numbered_restores")]
    operations = [
        migrations.AlterModelTable("Floor", "tables_floor"),
        migrations.RenameModel("Floor", "Casino"),
        migrations.AlterModelTable("Receipt", "tables_receipt"),
        migrations.RenameModel("Receipt", "AcceptedCommand"),
        migrations.AlterModelTable("Pulse", "tables_pulse"),
        migrations.RenameModel("Pulse", "Heartbeat"),
        migrations.AlterModelTable("KeptOdds", "tables_keptodds"),
        migrations.RenameModel("KeptOdds", "StoredOdds"),
    ]
