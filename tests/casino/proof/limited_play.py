"""Random play against tight limits, while the clock and the time zone jump."""

from contextlib import suppress
from typing import get_args

from ledger import clock
from ledger.refusals import RefusedError
from ledger.wallets.events import Setter
from tables.writing import protection

HOUR = 3600
ZONES = ["UTC", "Pacific/Kiritimati", "Etc/GMT+12", "Asia/Kathmandu", "Europe/Paris"]
JUMPS = [1, 900, 5 * HOUR, 24 * HOUR, 49 * HOUR, -1, -900, -24 * HOUR, -72 * HOUR]


def play(chance, gamblers, wait, settings, steps):
    """Returns the codes of the refusals that the gamblers met."""
    refusals = set()
    for _ in range(steps):
        gambler, roll = chance.choice(gamblers), chance.random()
        if roll < 0.06:
            wait(chance.choice(JUMPS), sweep=False)
        elif roll < 0.08:
            settings.TIME_ZONE = chance.choice(ZONES)
            clock.local_day.cache_clear()
        elif roll < 0.16:
            _protect(chance, gambler.id)
        else:
            refusals.add(_move(chance, gambler).get("error", {}).get("code"))
    return refusals


def _protect(chance, player):
    roll = chance.random()
    if roll < 0.1:
        protection.take_break(player, clock.MINUTE)
    elif roll < 0.5:
        with suppress(RefusedError):
            protection.set_suspended(player, roll < 0.15, None, "test")
    else:
        kind = chance.choice(["daily_stake", "daily_loss"])
        value = chance.choice([None, 500, 1500, 3000, 6000])
        with suppress(RefusedError):
            protection.set_limits(player, {kind: value}, chance.choice(get_args(Setter)), None)


def _move(chance, gambler):
    view = gambler.view
    legal, version = view["you"]["legal"], view["version"]
    if view["phase"] != "betting":
        dear = [move for move in ("double", "split", "insure") if move in legal]
        return gambler.send(chance.choice([*dear, *legal] or ["stand"]), version=version)
    if "deal" in legal and chance.random() < 0.6:
        return gambler.send("deal", version=version)
    bets = {spot: chance.choice([100, 300, 700]) for spot in range(1, chance.randint(1, 3))}
    return gambler.send("bet", bets=bets, version=version)
