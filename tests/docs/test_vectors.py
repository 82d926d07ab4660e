"""Works out the docs' examples as an outsider would, with none of the product's code."""

import hmac
import json
from hashlib import sha256

from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

from tests.docs import examples


def hashed_bytes(previous, event):
    fields = [
        (1).to_bytes(8, "big"),
        previous,
        event["stream"].encode(),
        event["version"].to_bytes(8, "big"),
        event["type"].encode(),
        event["at"].to_bytes(8, "big"),
        event["payload"].encode(),
    ]
    return b"".join(len(field).to_bytes(4, "big") + field for field in fields)


def test_each_events_hash_follows_from_the_one_before():
    first, second = examples.EVENTS
    assert hashed_bytes(bytes(32), first) == bytes.fromhex(examples.HASHED_BYTES)
    assert sha256(hashed_bytes(bytes(32), first)).hexdigest() == first["hash"]
    assert sha256(hashed_bytes(bytes.fromhex(first["hash"]), second)).hexdigest() == second["hash"]


def test_the_checkpoint_signs_the_last_event():
    checkpoint, last = json.loads(examples.CHECKPOINT_LINE), examples.EVENTS[-1]
    assert checkpoint["heads"] == [[last["stream"], last["version"], last["hash"]]]
    lines = ["vingt-et-un checkpoint 1"]
    lines += [checkpoint[name] for name in ("checkpoint", "at", "previous", "key", "events")]
    lines += [" ".join(map(str, head)) for head in checkpoint["heads"]]
    message = "".join(f"{line}\n" for line in lines)
    assert message == examples.SIGNED_MESSAGE
    assert sha256(message.encode()).hexdigest() == examples.VALUES["message's hash"]
    key = Ed25519PrivateKey.from_private_bytes(bytes.fromhex(examples.VALUES["private key"]))
    assert key.public_key().public_bytes_raw().hex() == checkpoint["key"]
    assert key.sign(message.encode()).hex() == checkpoint["signature"]


def test_the_receipt_signs_its_other_fields():
    receipt = json.loads(examples.RECEIPT)
    signature = receipt.pop("signature")
    body = json.dumps(receipt, sort_keys=True, separators=(",", ":"))
    message = f"vingt-et-un receipt 1\n{body}\n"
    assert message == examples.RECEIPT_MESSAGE
    key = Ed25519PrivateKey.from_private_bytes(bytes.fromhex(examples.VALUES["private key"]))
    assert key.public_key().public_bytes_raw().hex() == receipt["key"]
    assert key.sign(message.encode()).hex() == signature


def test_the_seed_follows_from_the_dealing_key_and_matches_its_commitment():
    round, key = examples.ROUND, bytes.fromhex(examples.VALUES["dealing key"])
    message = f"{round['table']}:{round['number']}:{examples.VALUES['nonce']}"
    seed = hmac.digest(key, message.encode(), "sha256")
    assert seed.hex() == round["server_seed"]
    assert sha256(seed).hexdigest() == round["commitment"]
    assert hmac.digest(key, b"fingerprint", "sha256")[:8].hex() == examples.VALUES["fingerprint"]


def test_the_seed_draws_the_cards():
    round = examples.ROUND
    cards = [rank + suit for suit in "SHDC" for rank in "A23456789TJQK"]
    left = [card for card, count in zip(cards, round["shoe"], strict=True) for _ in range(count)]
    draws = []
    for number in range(9):
        message = f"{round['table']}:{round['number']}:{','.join(round['client_seeds'])}:{number}"
        digest = hmac.digest(bytes.fromhex(round["server_seed"]), message.encode(), "sha256")
        position = int.from_bytes(digest, "big") % len(left)
        draws.append((message, digest[:4].hex(), str(len(left)), str(position), left.pop(position)))
    assert draws == examples.DRAWS
