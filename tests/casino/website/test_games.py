import re

import pytest

from tables.blackjack.rules import Rules
from tables.writing import operating
from tests.support.gambler import Gambler
from tests.support.page_client import words

pytestmark = pytest.mark.sqlite_only


@pytest.mark.postgresql_too
def test_the_lobby_shows_each_tables_rules_limits_and_free_spots(alice, client):
    Gambler("vegas").bet(500, 500)
    operating.set_table_paused("classic", True, None, "Test")
    page = words(client.get("/lobby"))
    assert "Vegas Rules , Vegas Bets from 1 to 500 6 decks" in page
    assert "5 free spots · 1 player Sit down , Vegas Private table Play alone , Vegas" in page
    assert "Paused Classic" in page
    assert alice.table not in client.get("/lobby?after=%00").text


def test_a_game_has_one_card_however_many_tables_it_has(db, client):
    operating.open_table("salon", "vegas", None, "Test")
    operating.save_game("house", Rules(), None, "Test")
    cards = client.get("/lobby").text.split('id="game-')[1:]
    assert [re.findall(r'id="(?:join|alone)-([\w-]+)', card) for card in cards] == [
        ["classic", "classic"],
        ["salon", "vegas", "vegas"],
        *([name, name] for name in ("europeen", "double-deck", "high-limit", "a-la-lettre")),
        ["house"],
    ]


@pytest.mark.parametrize(
    ("settings_changed", "says", "instead_of"),
    [
        ({"decks": 1}, "from one deck", "a shoe of 6 decks"),
        ({"penetration": 0}, "after every round", "once 75% of it"),
        ({"hit_soft_17": True}, "and on a soft 17", "stands on every 17"),
        ({"blackjack_pays": "6:5"}, "6:5, so 12 for a bet of 10", "3:2, so 15"),
        ({"insurance_stake": "3/2"}, "costs 15 for a bet of 10", "costs 5 for"),
        ({"peek": "ace"}, "under an ace only", "Under an ace or a card worth 10"),
        ({"double_on": "9-11"}, "that total 9-11", "Any two cards"),
        ({"double_after_split": False}, "may not double after", "may double after"),
        ({"max_hands": 4}, "up to 4 hands", "up to 2 hands"),
        ({"surrender": True}, "half of your bet back", "no blackjack. Insure"),
        ({"spots_per_player": 1}, "on one spot", "up to 3 spots"),
        ({"min_bet": 500, "max_bet": 200_000}, "from 5 to 2,000", "from 1 to 500"),
        ({"bet_seconds": 1}, "1 second after", "15 seconds after"),
        ({"turn_seconds": 90}, "90 seconds for each", "20 seconds for each"),
        ({"private_turn_seconds": 60}, "you have 1 minute,", "you have 5 minutes"),
    ],
)
def test_a_rules_page_is_written_from_its_settings(db, client, settings_changed, says, instead_of):
    operating.save_game("house", Rules(**settings_changed), None, "Test")
    usual, changed = words(client.get("/games/classic")), words(client.get("/games/house"))
    assert (says in changed, says in usual) == (True, False)
    assert (instead_of in changed, instead_of in usual) == (False, True)


def chart_row(page, label):
    row = re.search(rf'<th scope="row">{label}</th>(.*?)</tr>', page.text)[1]
    return " ".join(re.findall(r">(\w+)</abbr>", row))


def test_only_an_operators_own_rules_wait_for_their_return(db, client):
    assert "being worked out" not in words(client.get("/"))
    operating.save_game("ours", Rules(decks=3), None, "test")
    assert "being worked out" in words(client.get("/games/ours"))


def test_a_new_site_shows_the_return_and_the_chart(db, client):
    for path in ("/", "/lobby", "/games/classic"):
        assert "Return to player 99.54%" in words(client.get(path))
    assert chart_row(client.get("/games/classic"), "11") == "Dh Dh Dh Dh Dh Dh Dh Dh Dh H"
    french = client.get("/games/classic", headers={"Accept-Language": "fr"})
    assert chart_row(french, "9,9") == "P P P P P R P P R R"
    assert "99,54\u00a0%" in french.text
