"""The manifest, with which a browser installs the site as an app."""

from django.conf import settings
from django.http import HttpRequest, JsonResponse
from django.urls import reverse
from django.utils.translation import gettext as _
from django.views.decorators.cache import cache_control
from django.views.decorators.http import require_safe

from casino import site_settings
from casino.website.look.colours import ROOM
from casino.website.look.logos import ICON_SIZES
from casino.website.templatetags.look import image


@require_safe
@cache_control(max_age=3600)
def manifest(request: HttpRequest) -> JsonResponse:
    look = site_settings.current()
    # An installed app keeps its icons' addresses, so they must outlive an upgrade.
    icons = [
        {
            "src": image(look, f"icon-{size}") or f"{settings.STATIC_URL}casino/icon-{size}.png",
            "sizes": f"{size}x{size}",
            "type": "image/png",
            "purpose": "any maskable",
        }
        for size in ICON_SIZES
    ]
    app = {
        "name": look.name,
        "description": _("Blackjack you can check"),
        "start_url": reverse("home"),
        "display": "fullscreen",
        "background_color": ROOM,
        "theme_color": ROOM,
        "icons": icons,
    }
    return JsonResponse(app, content_type="application/manifest+json")
