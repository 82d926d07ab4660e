"""The manifest, with which a browser installs the site as an app."""

from django.conf import settings
from django.http import HttpRequest, JsonResponse
from django.urls import reverse
from django.utils.translation import gettext as _
from django.views.decorators.cache import cache_control
from django.views.decorators.http import require_safe

_ROOM_COLOUR = "#0a0f0d"


@require_safe
@cache_control(max_age=3600)
def manifest(request: HttpRequest) -> JsonResponse:
    # An installed app keeps its icons' addresses, so they have no digest and outlive an upgrade.
    icons = [
        {
            "src": f"{settings.STATIC_URL}casino/icon-{size}.png",
            "sizes": f"{size}x{size}",
            "type": "image/png",
            "purpose": "any maskable",
        }
        for size in (192, 512)
    ]
    app = {
        "name": "Vingt-et-un",
        "description": _("Blackjack you can check"),
        "start_url": reverse("home"),
        "display": "fullscreen",
        "background_color": _ROOM_COLOUR,
        "theme_color": _ROOM_COLOUR,
        "icons": icons,
    }
    return JsonResponse(app, content_type="application/manifest+json")
