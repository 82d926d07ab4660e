from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [("tables", "0022_end_of_a_season")]
    operations = [
        # Odds now hold a card counter's indices, so they are calculated again.
        migrations.RunSQL("DELETE FROM tables_keptodds", "DELETE FROM tables_keptodds"),
        # Choices now hold the count, so they are read from their rounds again.
        migrations.RunSQL("DELETE FROM tables_storedchoices", "DELETE FROM tables_storedchoices"),
    ]
