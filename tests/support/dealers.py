"""Makes the cards of this process the same on every run, so that a failure can be played again."""

from tables.blackjack.fair import KeyedDealer
from tables.rooms import committing, hosting, house
from tables.writing import dealing


def deal_from(monkeypatch, key, fresh_nonce):
    """The site refuses to deal until its ledger names this key."""
    dealer = KeyedDealer(key, fresh_nonce)
    monkeypatch.setattr(dealing, "dealer", lambda: dealer)


def name_rooms(monkeypatch, new_id):
    """A table's cards depend on its id, which comes from its room's."""
    for module in (hosting, house, committing):
        monkeypatch.setattr(module, "new_room_id", new_id)
