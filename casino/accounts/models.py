from django.conf import settings
from django.contrib.sessions.models import Session
from django.db import models


class SignIn(models.Model):
    """Links a session to its player. Django stores that only inside the session's encoded data."""

    session = models.OneToOneField(Session, models.CASCADE, primary_key=True)
    player = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="+")

    def __str__(self) -> str:
        return f"A session of player {self.player_id}"


class NameSkeleton(models.Model):
    """A player's name as `spelling.skeleton` reduces it, unique so that no two names look alike."""

    player = models.OneToOneField(
        settings.AUTH_USER_MODEL, models.CASCADE, primary_key=True, related_name="name_skeleton"
    )
    outline = models.TextField(unique=True)

    class Meta:
        db_table = "accounts_likeness"

    def __str__(self) -> str:
        return self.outline
