from typing import Literal

from django.conf import settings
from django.contrib.sessions.models import Session
from django.db import models

from ledger import clock


class SignIn(models.Model):
    """Links a session to its player. Django stores that only inside the session's encoded data."""

    session = models.OneToOneField(Session, models.CASCADE, primary_key=True)
    player = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="+")

    def __str__(self) -> str:
        return f"A session of player {self.player_id}"


class NameWord(models.Model):
    """A word of a player's name, as `name_words.words_of` reduces it, for the console's search."""

    player = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="+")
    word = models.TextField()

    class Meta:
        indexes = [models.Index(fields=["word", "player"], name="name_word")]

    def __str__(self) -> str:
        return self.word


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


class WithdrawnName(models.Model):
    """The skeleton of a name that staff took from a player, who may not simply take it back."""

    player = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="+")
    outline = models.TextField()

    class Meta:
        default_permissions = ()

    def __str__(self) -> str:
        return f"A name withdrawn from player {self.player_id}"


class Submission(models.Model):
    """A form that has been sent, so that a second copy of it is not acted on."""

    digest = models.CharField(max_length=64, primary_key=True)
    # Encrypted with a key that only the form's sender has. It is empty while the view runs.
    answer = models.TextField(default="")
    # The answer is erased at this time, and this field is then set to null.
    answer_until = models.BigIntegerField(null=True, db_index=True)
    # Whether the row outlasts its answer, because a reload could send the form again much later.
    reloadable = models.BooleanField(default=False)
    sent_at = models.BigIntegerField(default=clock.now, db_index=True)

    def __str__(self) -> str:
        return self.digest


class ResetMail(models.Model):
    """A password reset's mail that the mail server has not taken yet."""

    player = models.OneToOneField(
        settings.AUTH_USER_MODEL, models.CASCADE, primary_key=True, related_name="+"
    )
    site = models.TextField()  # The scheme and host of the link in the mail.
    language = models.TextField()
    tries = models.IntegerField()
    tried_at = models.BigIntegerField()

    class Meta:
        default_permissions = ()

    def __str__(self) -> str:
        return f"A reset for player {self.player_id}"


class Note(models.Model):
    """What staff wrote about a player. It is outside the ledger, so that closing can erase it."""

    player = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="notes")
    author = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="+")
    at = models.BigIntegerField()
    text = models.TextField()

    class Meta:
        default_permissions = ()

    def __str__(self) -> str:
        return f"A note on player {self.player_id}"


class SiteInvitation(models.Model):
    """Lets new people become players. A room's invitation only gives a player a seat."""

    id = models.CharField(max_length=10, primary_key=True)
    made_at = models.BigIntegerField()
    expires_at = models.BigIntegerField()
    withdrawn_at = models.BigIntegerField(null=True)
    uses = models.IntegerField()
    used = models.IntegerField(default=0)
    reason = models.TextField()

    class Meta:
        default_permissions = ("view", "add")
        verbose_name = "invitation"
        indexes = [models.Index(fields=["made_at", "id"], name="site_invitations_by_age")]

    def __str__(self) -> str:
        return f"Invitation {self.id}"

    @property
    def state(self) -> Literal["working", "withdrawn", "used up", "expired"]:
        if self.withdrawn_at:
            return "withdrawn"
        if self.used >= self.uses:
            return "used up"
        return "working" if clock.now() < self.expires_at else "expired"


class Invitee(models.Model):
    """A player who joined by an invitation. It holds no name, so closing leaves it as it is."""

    player = models.OneToOneField(
        settings.AUTH_USER_MODEL, models.CASCADE, primary_key=True, related_name="+"
    )
    invitation = models.ForeignKey(SiteInvitation, models.CASCADE, related_name="invitees")
    at = models.BigIntegerField(default=clock.now)

    class Meta:
        default_permissions = ()

    def __str__(self) -> str:
        return f"Player {self.player_id}, by invitation {self.invitation_id}"
