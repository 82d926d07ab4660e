from typing import Any

from django.conf import settings
from django.db import migrations

from casino.accounts.access.name_words import entries
from tables.wording.names import GENERATED_NAME


def store_words_again(apps: Any, schema_editor: Any) -> None:
    players, word = apps.get_model(settings.AUTH_USER_MODEL), apps.get_model("accounts", "NameWord")
    chosen = players.objects.exclude(username__regex=f"^{GENERATED_NAME.pattern}$")
    names, last = chosen.order_by("id").values_list("id", "username"), 0
    while some := dict(names.filter(id__gt=last)[:500]):
        word.objects.filter(player_id__in=some).delete()
        word.objects.bulk_create(
            word(player_id=id, word=each) for id in some for each in entries(id, some[id])
        )
        last = max(some)


class Migration(migrations.Migration):
    dependencies = [("accounts", "0008_date_of_a_submission")]

    operations = [migrations.RunPython(store_words_again, migrations.RunPython.noop)]
