from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("console", "0009_one_log")]

    operations = [migrations.AddField("alert", "problem", models.TextField(default=""))]
