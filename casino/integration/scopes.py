"""What a key may be allowed to do. Each endpoint needs one scope."""

SCOPES = {
    "players": "make, rename and close players, and sign them in",
    "transfers": "move chips in and out of their wallets",
    "feed": "read the feed",
    "floor:read": "see the games, the tables and whether the casino is paused",
    "floor:write": "change games and tables, and pause the casino",
    "protection:read": "see players' limits, breaks and suspensions",
    "protection:write": "set players' limits, and suspend them",
    "rounds:read": "list and read ended rounds",
    "rounds:void": "void open rounds",
    "reports:read": "read reports and the period statement",
    "audits:read": "see audits and their results",
    "audits:start": "start audits",
}
