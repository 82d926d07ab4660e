"""The product gives the values in the docs' examples, so the two cannot drift apart."""

import msgspec

from casino.proof.receipts.format import Receipt
from ledger import chain, checkpoints
from tables.blackjack.fair import Draws, KeyedDealer
from tests.docs import examples


def test_the_ledger_gives_the_same_hashes():
    first, second = examples.EVENTS
    for previous, event in ((chain.GENESIS, first), (bytes.fromhex(first["hash"]), second)):
        fields = [event[name] for name in ("stream", "version", "type", "at")]
        assert chain.link(previous, *fields, event["payload"].encode()).hex() == event["hash"]


def test_the_ledger_accepts_the_checkpoint():
    checkpoint = checkpoints.decode(examples.CHECKPOINT_LINE)
    assert checkpoint.is_signed()
    assert checkpoint.hash() == examples.VALUES["message's hash"]


def test_the_receipt_is_accepted():
    receipt = msgspec.json.decode(examples.RECEIPT, type=Receipt)
    assert receipt.is_signed()
    assert receipt.message().decode() == examples.RECEIPT_MESSAGE


def test_the_dealer_commits_to_the_same_seed_and_draws_the_same_cards():
    round, values = examples.ROUND, examples.VALUES
    dealer = KeyedDealer(bytes.fromhex(values["dealing key"]), lambda: values["nonce"])
    pledge = dealer.pledge(round["table"], round["number"])
    assert pledge == (round["commitment"], values["nonce"], values["fingerprint"])
    seed, client_seeds = bytes.fromhex(round["server_seed"]), ",".join(round["client_seeds"])
    draws = Draws(seed, round["table"], round["number"], client_seeds, round["shoe"], 2)
    assert [draws[number] for number in range(9)] == [draw[-1] for draw in examples.DRAWS]
