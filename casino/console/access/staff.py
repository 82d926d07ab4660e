"""Adds staff, changes their rights and resets their sign-in. Each change is recorded."""

import secrets
from collections.abc import Collection
from typing import NamedTuple

from django.contrib.auth.hashers import make_password
from django.contrib.auth.models import Group
from django.core.exceptions import ValidationError
from django.db.models import Exists, OuterRef, QuerySet
from django_otp.plugins.otp_totp.models import TOTPDevice

from casino.accounts.access import lockout, names, sign_ins
from casino.accounts.access.spelling import tidy
from casino.console.access.rights import GROUPS
from casino.console.models import LogEntry, StaffMember
from ledger.models import Player
from ledger.refusals import bad_input
from ledger.stream import last_notable
from ledger.work import Work
from tables.models import Incident
from tables.streams.casino import CASINO, CasinoStream, RightsChanged
from tables.writing.unit import unit_of_work


class NewPassword(NamedTuple):
    text: str
    hashed: str


def new_password() -> NewPassword:
    """Hashing is slow, so call this outside a transaction, which on SQLite holds up every bet."""
    text = secrets.token_urlsafe(15)
    return NewPassword(text, make_password(text))


def reset_credentials(member: Player, password: NewPassword) -> None:
    """Sets the password, ends sessions and API tokens, and clears second factor and lock-out."""
    member.password = password.hashed
    member.save()
    TOTPDevice.objects.filter(user=member).delete()
    sign_ins.end_sessions_and_tokens(member)
    lockout.clear(member)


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
    with unit_of_work():
        member = names.create_staff(name)
        reset_credentials(member, password)
        _grant(member, roles, active=True)
        _record(member, "no account", _rights_text(member), actor, reason)
    return password.text


def revision(member_id: int) -> int:
    return last_notable(CASINO, RightsChanged.type, player=member_id)


def change(
    member_id: int,
    roles: Collection[str],
    active: bool,
    actor: Player,
    reason: str,
    seen: int | None = None,
) -> None:
    with unit_of_work() as work:
        member = _locked(work, member_id, actor)
        work.expect(seen, revision(member_id))
        before = _rights_text(member)
        if not set_rights(member, roles, actor.pk, active=active):
            raise bad_input("nothing was changed")
        _record(member, before, _rights_text(member), actor, reason)


def set_rights(member: Player, roles: Collection[str], actor: int | None, *, active: bool) -> bool:
    """Sets the rights by an event, which outlasts a restore, and returns whether they changed."""
    with unit_of_work() as work:
        casino = work.lock(CasinoStream, CASINO)
        if (set(roles), active) == (set(roles_of(member)), member.is_active):
            return False
        _grant(member, roles, active=active)
        work.run(casino, RightsChanged(actor, "", member.pk, active, tuple(roles_of(member))))
    return True


def restrict(member: Player, roles: Collection[str], *, active: bool) -> bool:
    """Takes away whatever the member has beyond these rights, and returns whether there was any."""
    own = roles_of(member)
    if ADMINISTRATOR not in roles:
        own = [role for role in roles if role in own or member.is_superuser]
    return set_rights(member, own, None, active=active and member.is_active)


def reset(member_id: int, actor: Player, reason: str) -> str:
    """Returns a new password, and ends the member's sessions, tokens and second factor."""
    password = new_password()
    with unit_of_work() as work:
        member = _locked(work, member_id, actor)
        _record(member, "", "a new password, and no second factor", actor, reason)
        reset_credentials(member, password)
    return password.text


def _locked(work: Work, member_id: int, actor: Player) -> Player:
    """Reads the member under the casino's lock, so two administrators cannot remove each other."""
    if member_id == actor.pk:
        raise bad_input("no one may change their own rights")
    work.lock(CasinoStream, CASINO)
    people = Player.objects.in_bulk([member_id, actor.pk])
    if not (people[actor.pk].is_superuser and people[actor.pk].is_active):
        raise bad_input("only an administrator may change the staff")
    return people[member_id]


def _grant(member: Player, roles: Collection[str], *, active: bool) -> None:
    # Sessions end on enabling as well as on disabling, because release 0.1.0 left a disabled
    # member's sessions in place.
    if active != member.is_active:
        sign_ins.end_sessions_and_tokens(member)
    member.is_superuser, member.is_active = ADMINISTRATOR in roles, active
    member.save(update_fields=["is_superuser", "is_active"])
    member.groups.set(Group.objects.filter(name__in=roles))


def _rights_text(member: Player) -> str:
    roles = " and ".join(roles_of(member)) or "no rights"
    return roles if member.is_active else f"{roles} (disabled)"


def _record(member: Player, before: str, after: str, actor: Player, reason: str) -> None:
    LogEntry.objects.create(
        kind=LogEntry.Kind.STAFF_CHANGED,
        actor=actor,
        subject=member,
        reason=reason,
        data={"before": before, "after": after},
    )


FIRST_OPERATOR = "admin"


def create_first_operator() -> str | None:
    """Makes the first operator and returns their password, or None if the site has had one."""
    taken = Player.objects.filter(is_superuser=True) | Player.objects.named(FIRST_OPERATOR)
    if taken.exists():
        return None
    with unit_of_work() as work:
        work.lock(CasinoStream, CASINO)  # Another machine may be starting at the same moment.
        return None if taken.exists() else create_or_reset(FIRST_OPERATOR)[1]


def create_or_reset(name: str) -> tuple[Player, str]:
    """Returns the operator and their new password. An existing operator keeps their rights."""
    # A terminal in another encoding can give characters that no database accepts in a query.
    name = name.strip().encode(errors="replace").decode()
    password = new_password()
    with unit_of_work():
        operator = _named(name)
        detail = "Given a new password from the command line."
        if operator is None:
            detail = "Made an administrator from the command line."
            try:
                operator = names.create_staff(name, is_superuser=True)
            except ValidationError as error:
                raise bad_input(" ".join(error.messages)) from error
        elif not operator.is_staff:
            # A player is never promoted, or whoever holds their tokens or e-mail address would
            # become an operator.
            raise bad_input(f"{name!r} is a player's name; choose another for the operator")
        set_rights(operator, roles_of(operator), None, active=True)
        reset_credentials(operator, password)
        Incident.record("operator_reset", operator.username, detail)
    return operator, password.text


def _named(name: str) -> Player | None:
    """Finds the name in any letter case.

    A name that only looks alike does not match, or the wrong person's password would be reset.
    """
    holder = names.holder(name)
    is_same = holder and tidy(holder.username).casefold() == tidy(name).casefold()
    return Player.objects.named(name).first() or (holder if is_same else None)
