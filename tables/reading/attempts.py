"""Limits how often someone may try something in ten minutes.

The counts are in the database, so that all of a site's processes and machines share them. Count
outside any transaction that a refusal would roll back.
"""

from ipaddress import IPv6Address, IPv6Network, ip_address

from django.conf import settings
from django.core.exceptions import ValidationError
from django.db import connection
from django.http import HttpRequest
from django.utils.crypto import salted_hmac
from django.utils.translation import gettext as _

from ledger import clock
from ledger.prepared import Argument, Query, prepared
from tables.models import AttemptCount

CODE = "rate_limited"
WINDOW = 10 * clock.MINUTE


def client_address(request: HttpRequest) -> str | None:
    """Behind a trusted proxy, uvicorn has already put the client's address in REMOTE_ADDR."""
    try:
        address = ip_address(request.META.get("REMOTE_ADDR", ""))
    except ValueError:
        return None
    if isinstance(address, IPv6Address):
        # One subscriber usually has a whole /64, so it counts as one address.
        return str(address.ipv4_mapped or IPv6Network((int(address), 64), strict=False)[0])
    return str(address)


def allow(action: str, who: object) -> None:
    """Counts an attempt, and raises a form's error if it is one too many."""
    # Reading first means that a flood of refused attempts writes nothing, and so delays no bet.
    if are_used_up(action, who) or count(action, who) > settings.ATTEMPT_RATES[action]:
        raise ValidationError(_("That was tried too often. Try again in ten minutes."), CODE)


def allow_address(action: str, request: HttpRequest) -> None:
    allow(action, client_address(request))


def are_used_up(action: str, who: object) -> bool:
    """Whether the limit is reached. It counts nothing, so a caller can `count` only failures."""
    counts = _counts(_key(action, who), *clock.not_passed(WINDOW, clock.now()))
    return any(count >= settings.ATTEMPT_RATES[action] for (count,) in counts)


@prepared
def _counts(key: Argument, earliest: Argument, latest: Argument) -> Query:
    return AttemptCount.objects.filter(key=key, since__range=(earliest, latest)).values_list(
        "count"
    )


def count(action: str, who: object) -> int:
    """Counts an attempt, and returns how many there have been, this one included."""
    now = clock.now()
    with connection.cursor() as cursor:
        cursor.execute(
            "INSERT INTO tables_attemptcount AS a (key, since, count) VALUES (%s, %s, 1)"
            " ON CONFLICT (key) DO UPDATE SET"
            " count = CASE WHEN a.since BETWEEN %s AND %s THEN a.count + 1 ELSE 1 END,"
            " since = CASE WHEN a.since BETWEEN %s AND %s THEN a.since ELSE excluded.since END"
            " RETURNING count",
            [_key(action, who), now, *clock.not_passed(WINDOW, now) * 2],
        )
        return int(cursor.fetchall()[0][0])


def _key(action: str, who: object) -> str:
    """The hash is keyed, so that a copy of the database reveals no one's address."""
    return salted_hmac(f"attempts:{action}", str(who), algorithm="sha256").hexdigest()
