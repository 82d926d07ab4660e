from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("ledger", "0011_stacks")]
    operations = [
        migrations.AddField(
            model_name="player",
            name="counts_cards",
            field=models.BooleanField(db_default=False, default=False),
        ),
    ]
