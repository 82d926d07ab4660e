from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("tables", "0002_no_pattern_indexes")]
    operations = [
        migrations.CreateModel(
            name="DatabaseIdentity",
            fields=[
                ("id", models.IntegerField(primary_key=True, serialize=False)),
                ("identity", models.TextField()),
            ],
        ),
        migrations.AddField(
            model_name="floor",
            name="last_restore",
            field=models.IntegerField(default=0),
            preserve_default=False,
        ),
        # The row becomes what folding the same events now gives.
        migrations.RunSQL(
            "UPDATE tables_floor SET last_restore = 1 WHERE void_before > 0", migrations.RunSQL.noop
        ),
    ]
