from casino.integration.models.keys import ApiKey
from casino.integration.models.players import Launch, OutsidePlayer
from casino.integration.models.webhooks import Delivery, Webhook

__all__ = [
    "ApiKey",
    "Delivery",
    "Launch",
    "OutsidePlayer",
    "Webhook",
]
