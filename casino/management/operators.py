"""Creates an operator, or resets one's password and second factor."""

from django.core.exceptions import ValidationError

from casino.accounts.access import names
from casino.accounts.access.spelling import tidy
from casino.console.access import staff
from casino.console.access.passwords import new_password, reset_credentials
from ledger import clock
from ledger.models import Player
from ledger.refusals import bad_input
from tables.models import Incident
from tables.writing.unit import unit_of_work

FIRST_OPERATOR = "admin"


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
            # Whoever holds that player's tokens or e-mail address would become an operator.
            raise bad_input(f"{name!r} is a player's name; choose another for the operator")
        staff.set_rights(operator, staff.roles_of(operator), None, active=True)
        reset_credentials(operator, password)
        Incident.objects.create(
            at=clock.now(),
            kind="operator_reset",
            subject=operator.username,
            detail=detail,
        )
    return operator, password.text


def _named(name: str) -> Player | None:
    """Finds the name in any letter case.

    A name that only looks alike does not match, or the wrong person's password would be reset.
    """
    holder = names.holder(name)
    is_same = holder and tidy(holder.username).casefold() == tidy(name).casefold()
    return Player.objects.named(name).first() or (holder if is_same else None)
