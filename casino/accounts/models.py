from django.conf import settings
from django.contrib.sessions.models import Session
from django.db import models


class SignIn(models.Model):
    """Whose session it is. The session's own row says so only inside its encoded data."""

    session = models.OneToOneField(Session, models.CASCADE, primary_key=True)
    player = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="+")

    def __str__(self) -> str:
        return f"A session of player {self.player_id}"


class NameSkeleton(models.Model):
    """What a chosen name looks like, so that no two players' names look the same."""

    player = models.OneToOneField(
        settings.AUTH_USER_MODEL, models.CASCADE, primary_key=True, related_name="likeness"
    )
    outline = models.TextField(unique=True)

    class Meta:
        db_table = "accounts_likeness"

    def __str__(self) -> str:
        return self.outline
