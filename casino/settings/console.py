"""Settings for the operators' console and its alerts."""

from django.templatetags.static import static

from casino.settings import environment

ALERT_URL = environment.text("CASINO_ALERT_URL")  # It is checked when `serve` or `worker` starts.
# Above this many chips in 24 hours, an adjustment needs a second member of staff.
APPROVAL_CHIPS = environment.whole_number("CASINO_APPROVAL_CHIPS", 10_000)
OTP_TOTP_ISSUER = "Vingt-et-un"

UNFOLD = {
    "SITE_TITLE": "Vingt-et-un",
    "SITE_HEADER": "Vingt-et-un",
    "SITE_SUBHEADER": "Console",
    "SITE_ICON": lambda request: static("casino/favicon.svg"),
    "SITE_FAVICONS": [{"rel": "icon", "href": lambda request: static("casino/favicon.svg")}],
    "STYLES": [lambda request: static("console/console.css")],
    "ACCOUNT": {
        "navigation": [
            {"title": "Change password", "link": "/admin/password/"},
            {"title": "Second factor", "link": "/admin/second-factor/"},
        ]
    },
    "COLORS": {
        "primary": {
            "50": "#eef9f3",
            "100": "#d6f0e2",
            "200": "#aee0c7",
            "300": "#7fd0aa",
            "400": "#56c495",
            "500": "#3db583",
            "600": "#12724d",
            "700": "#0f5a3c",
            "800": "#0d4931",
            "900": "#0a3524",
            "950": "#062116",
        },
        "font": {"subtle-light": "#5f6775", "default-light": "var(--color-base-700)"},
    },
}
