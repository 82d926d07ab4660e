from django.db import migrations


class Migration(migrations.Migration):
    """Only the Python names change. The tables keep theirs, which outside programs rely on."""

    dependencies = [("proof", "0002_append_only")]
    operations = [
        migrations.AlterModelTable("Checkpoint", "proof_checkpoint"),
        migrations.RenameModel("Checkpoint", "StoredCheckpoint"),
    ]
