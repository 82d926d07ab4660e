from typing import Any

from django.conf import settings
from django.db import migrations

from casino.accounts.access.spelling import skeleton


def redraw_outlines(apps: Any, schema_editor: Any) -> None:
    """More signs now count as look-alikes, and staff get an outline as players do.

    Where two stored names turn out to look the same, both stand, and one outline guards them.
    """
    likenesses = apps.get_model("accounts", "Likeness").objects
    players = apps.get_model(settings.AUTH_USER_MODEL).objects
    named = players.filter(likeness__isnull=False) | players.filter(is_staff=True)
    stored = named.order_by("id").values_list("id", "username", "likeness__outline")
    for player, name, before in stored:
        after = skeleton(name)
        if after != before and not likenesses.filter(outline=after).exists():
            likenesses.update_or_create(player_id=player, defaults={"outline": after})


class Migration(migrations.Migration):
    dependencies = [("accounts", "0001_initial")]

    operations = [migrations.RunPython(redraw_outlines, migrations.RunPython.noop)]
