from django.db import migrations


class Migration(migrations.Migration):
    """Only the Python names change. The tables keep theirs, which outside programs rely on."""

    dependencies = [("accounts", "0002_outlines")]
    operations = [
        migrations.AlterModelTable("Likeness", "accounts_likeness"),
        migrations.RenameModel("Likeness", "NameSkeleton"),
    ]
