from casino.integration.models.keys import ApiKey
from casino.integration.models.players import Launch, OutsidePlayer

__all__ = [
    "ApiKey",
    "Launch",
    "OutsidePlayer",
]
