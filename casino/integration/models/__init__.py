from casino.integration.models.keys import ApiKey
from casino.integration.models.players import OutsidePlayer

__all__ = [
    "ApiKey",
    "OutsidePlayer",
]
