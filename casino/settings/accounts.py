"""Signing in, passwords and e-mail."""

from datetime import timedelta

from casino.settings import addresses, environment

AUTHENTICATION_BACKENDS = [
    "axes.backends.AxesStandaloneBackend",
    "django.contrib.auth.backends.ModelBackend",
]
LOGIN_URL = "login"
LOGIN_REDIRECT_URL = "lobby"
LANGUAGE_COOKIE_AGE = 365 * 86_400
PASSWORD_RESET_TIMEOUT = 3600

AUTH_PASSWORD_VALIDATORS = [
    {"NAME": f"django.contrib.auth.password_validation.{name}Validator"}
    for name in ("MinimumLength", "CommonPassword", "NumericPassword", "UserAttributeSimilarity")
]

# A name is locked for one address only, and for a time that further attempts do not lengthen:
# a stranger cannot keep a player out.
AXES_LOCKOUT_PARAMETERS = [["username", "ip_address"]]
AXES_FAILURE_LIMIT = 5
AXES_COOLOFF_TIME = timedelta(minutes=15)
AXES_RESET_COOL_OFF_ON_FAILURE_DURING_LOCKOUT = False
AXES_RESET_ON_SUCCESS = True
AXES_HANDLER = "casino.accounts.access.lockout.Handler"
AXES_USERNAME_CALLABLE = "casino.accounts.access.lockout.attempted_name"
AXES_CLIENT_IP_CALLABLE = "tables.reading.attempts.client_address"
AXES_LOCKOUT_TEMPLATE = "registration/locked_out.html"
AXES_DISABLE_ACCESS_LOG = True
AXES_SENSITIVE_PARAMETERS = ["username", "ip_address", "otp_token", "csrfmiddlewaretoken"]

# How often each action is allowed in ten minutes, for each IP address unless noted.
_NEWCOMERS = environment.whole_number("CASINO_NEWCOMER_RATE", 100)
ATTEMPT_RATES = {
    "guest": _NEWCOMERS,
    "sign_up": _NEWCOMERS,
    "sign_in": 100,
    "reset": 20,
    "reset_mail": 3,  # To one mailbox.
    "password_check": 10,  # By one signed-in player.
    "wrong_invitation_by_player": 10,
    # A whole party may share one address, and all of it may try a link that was renewed.
    "wrong_invitation": 100,
}

_MAIL = addresses.mail()
EMAIL_BACKEND = _MAIL["EMAIL_BACKEND"]
EMAIL_HOST = _MAIL["EMAIL_HOST"] or "localhost"
EMAIL_HOST_USER = _MAIL["EMAIL_HOST_USER"] or ""
EMAIL_HOST_PASSWORD = _MAIL["EMAIL_HOST_PASSWORD"] or ""
EMAIL_USE_TLS = bool(_MAIL.get("EMAIL_USE_TLS"))
EMAIL_USE_SSL = bool(_MAIL.get("EMAIL_USE_SSL"))
EMAIL_PORT = _MAIL["EMAIL_PORT"] or (465 if EMAIL_USE_SSL else 587 if EMAIL_USE_TLS else 25)
EMAIL_FILE_PATH = _MAIL["EMAIL_FILE_PATH"]
EMAIL_TIMEOUT = 10
DEFAULT_FROM_EMAIL = environment.text("EMAIL_FROM") or (
    EMAIL_HOST_USER if "@" in EMAIL_HOST_USER else f"casino@{EMAIL_HOST}"
)
