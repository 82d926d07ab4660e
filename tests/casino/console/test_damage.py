"""Pages about rounds and players whose stored data has been damaged."""

import pytest

from tables.writing import cashier
from tests.casino.console.pages import address, text
from tests.casino.proof.owner import Owner

EVENTS = "UPDATE ledger_event SET payload ="
TABLE_LOST = f"UPDATE tables_table SET state = 'junk'; {EVENTS} 'junk' WHERE type = 'round_opened'"


@pytest.mark.slow
@pytest.mark.parametrize(
    ("damage", "page", "problem"),
    [
        ("DELETE FROM tables_round", "round", "Its row in tables_round is missing"),
        ("UPDATE tables_round SET first_version = 900", "round", "Chain fails"),
        (TABLE_LOST, "round", "Event 3 cannot be read: JSON is malformed"),
        (f"{EVENTS} substr(payload, 2) WHERE type = 'balance_adjusted'", "round", "Reading it"),
        (f"{EVENTS} '[1]' WHERE type = 'balance_adjusted'", "player", "Event 4 cannot be read"),
        (f"{EVENTS} 'junk' WHERE type = 'stake_held'", "player", "Event 2 cannot be read"),
        ("DELETE FROM ledger_event WHERE type = 'stake_held'", "player", "Event 2 is missing"),
        ("DELETE FROM ledger_event WHERE type = 'balance_adjusted'", "player", "4 is missing"),
        ("UPDATE ledger_wallet SET terms = 'junk'", "player", "terms cannot be read"),
        ("DELETE FROM ledger_wallet", "player", "Its row in ledger_wallet is missing"),
    ],
)
def test_damage_is_named_and_every_list_still_opens(damage, page, problem, console, ann, play):
    round = play(ann, "win")
    cashier.adjust(ann.id, 500, None, "Goodwill", round)
    owner = Owner()
    for statement in damage.split("; "):
        owner.run(statement)
    pages = {"round": address("round", round), "player": address("player", ann.id)}
    shown = {name: text(console.get(path)) for name, path in pages.items()}
    assert problem in shown[page]
    assert '"amount":' in shown[page] or "Welcome chips" in shown[page] or "Chain" in problem
    lists = [address(name) for name in ("index", "rounds", "players", "significant")]
    lists += [address("tables") + "?show=all", address("player-statement", ann.id)]
    lists += [address(name) + "?q=ann" for name in ("players", "search")]
    lists += [f"{address('search')}?q={round}", address("table", ann.table)]
    for path in lists:
        assert console.get(path, follow=True).status_code == 200, path


def test_what_never_existed_is_still_not_found(console, ann, play):
    play(ann, "win")
    for round in (f"{ann.table}-0", f"{ann.table}-3", f"{ann.table}-{'9' * 30}", "no-1", "no"):
        assert console.get(address("round", round)).status_code == 404
    for player in (999, "ann", "9" * 30):
        assert console.get(address("player", player)).status_code == 404
