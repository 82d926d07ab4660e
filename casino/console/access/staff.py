"""Adds staff and changes their rights. Every change is recorded with who made it and why."""

from collections.abc import Collection

from django.contrib.auth.models import Group
from django.db import transaction
from django.db.models import Exists, OuterRef, QuerySet
from django_otp.plugins.otp_totp.models import TOTPDevice

from casino.accounts.access import names, sign_ins
from casino.console.access.passwords import new_password, reset_credentials
from casino.console.access.rights import GROUPS
from casino.console.models import StaffChange, StaffMember
from ledger import clock
from ledger.models import Player
from tables.blackjack.refusals import bad_input

ADMINISTRATOR = "Administrator"
ROLES = (*GROUPS, ADMINISTRATOR)


def members() -> QuerySet[Player]:
    enrolled = Exists(TOTPDevice.objects.filter(user=OuterRef("pk"), confirmed=True))
    staff: QuerySet[Player] = StaffMember.objects.annotate(enrolled=enrolled)
    return staff.prefetch_related("groups")


def roles_of(member: Player) -> list[str]:
    groups = sorted(group.name for group in member.groups.all())
    return [ADMINISTRATOR, *groups] if member.is_superuser else groups


def add(name: str, roles: Collection[str], actor: Player, reason: str) -> str:
    """Creates a new account, and returns its first password.

    A player is never promoted, because their API tokens would then belong to a member of staff.
    """
    password = new_password()
    with transaction.atomic():
        member = names.create_staff(name)
        reset_credentials(member, password)
        _grant(member, roles, active=True)
        _record(member, "no account", _rights_text(member), actor, reason)
    return password.text


def change(
    member_id: int, roles: Collection[str], active: bool, actor: Player, reason: str
) -> None:
    with transaction.atomic():
        member = _locked(member_id, actor)
        before = _rights_text(member)
        _grant(member, roles, active=active)
        if _rights_text(member) == before:
            raise bad_input("nothing was changed")
        _record(member, before, _rights_text(member), actor, reason)


def reset(member_id: int, actor: Player, reason: str) -> str:
    """Returns a new password, ends their sessions and tokens, and forgets their second factor."""
    password = new_password()
    with transaction.atomic():
        member = _locked(member_id, actor)
        _record(member, "", "a new password, and no second factor", actor, reason)
        reset_credentials(member, password)
    return password.text


def _locked(member_id: int, actor: Player) -> Player:
    """Locks member and actor, so that two administrators cannot remove each other at once."""
    if member_id == actor.pk:
        raise bad_input("no one may change their own rights")
    both = Player.objects.select_for_update().filter(id__in=[member_id, actor.pk]).order_by("id")
    people = {person.pk: person for person in both}
    if not (people[actor.pk].is_superuser and people[actor.pk].is_active):
        raise bad_input("only an administrator may change the staff")
    return people[member_id]


def _grant(member: Player, roles: Collection[str], *, active: bool) -> None:
    # Enabling ends them too, since release 0.1.0 left a disabled member's sessions in place.
    if active != member.is_active:
        sign_ins.end_sessions_and_tokens(member)
    member.is_superuser, member.is_active = ADMINISTRATOR in roles, active
    member.save(update_fields=["is_superuser", "is_active"])
    member.groups.set(Group.objects.filter(name__in=roles))


def _rights_text(member: Player) -> str:
    roles = " and ".join(roles_of(member)) or "no rights"
    return roles if member.is_active else f"{roles} (disabled)"


def _record(member: Player, before: str, after: str, actor: Player, reason: str) -> None:
    StaffChange.objects.create(
        at=clock.now(), actor=actor, member=member, before=before, after=after, reason=reason
    )
