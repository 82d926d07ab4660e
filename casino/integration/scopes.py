"""What a key may be allowed to do. Each endpoint needs one scope."""

SCOPES = {
    "players": "make and rename players, and sign them in",
    "transfers": "move chips in and out of their wallets",
    "feed": "read the feed",
}
