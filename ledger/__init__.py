"""An append-only store of hash-chained events, and wallets. It knows no blackjack."""
