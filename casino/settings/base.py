from pathlib import Path
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

import tzlocal
from django.core.exceptions import ImproperlyConfigured

from casino.settings import environment

_PACKAGE = Path(__file__).resolve().parent.parent

DEBUG = False
ROOT_URLCONF = "casino.urls"
AUTH_USER_MODEL = "ledger.Player"
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"
COMMAND_RATE = environment.whole_number("CASINO_COMMAND_RATE", 20)
KEY_RATE = environment.whole_number("CASINO_KEY_RATE", 200)
_PACKING = "CASINO_PACK_AFTER_DAYS"
PACK_AFTER_DAYS = environment.whole_number(_PACKING, 1) if environment.text(_PACKING) else None

INSTALLED_APPS = [
    "casino",
    "casino.accounts",
    "casino.website",
    "casino.console",
    "casino.integration",
    "casino.proof",
    "tables",
    "ledger",
    "unfold.apps.BasicAppConfig",
    "django.contrib.admin.apps.SimpleAdminConfig",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.messages",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
    "axes",
    "corsheaders",
    "csp",
    "django_otp",
    "django_otp.plugins.otp_totp",
    "rest_framework",
    "drf_spectacular",
    "drf_spectacular_sidecar",
]

MIDDLEWARE = [
    "casino.integration.api.hosts.AnyHostMiddleware",
    "corsheaders.middleware.CorsMiddleware",
    "django.middleware.security.SecurityMiddleware",
    "csp.middleware.CSPMiddleware",
    "casino.console.views.errors.ErrorPagesMiddleware",
    "casino.serving.cookies.CookiesMiddleware",
    "casino.accounts.resending.once.OnceMiddleware",
    "casino.serving.sessions.SeparateSessionsMiddleware",
    "casino.accounts.access.earlier_players.RenewCookieMiddleware",
    "casino.accounts.access.arrivals.ArrivedMiddleware",
    "casino.serving.languages.LanguageMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django_otp.middleware.OTPMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "axes.middleware.AxesMiddleware",
]

TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        # A wheel keeps the templates in the package, and a checkout keeps them beside it.
        "DIRS": [_PACKAGE / "templates", _PACKAGE.parent / "templates"],
        "APP_DIRS": True,
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
                "casino.accounts.access.joining.for_templates",
            ],
            "builtins": ["casino.accounts.resending.form_owner"],
        },
    }
]

STATIC_URL = "/static/"
STORAGES = {
    "default": {"BACKEND": "django.core.files.storage.FileSystemStorage"},
    "staticfiles": {"BACKEND": "casino.serving.static.DigestStorage"},
}

USE_TZ = True
TIME_ZONE = environment.text("CASINO_TIME_ZONE") or tzlocal.get_localzone_name() or "UTC"
try:
    ZoneInfo(TIME_ZONE)
except (ZoneInfoNotFoundError, ValueError, OSError):
    _problem = f"CASINO_TIME_ZONE must be a zone such as Europe/Paris, not {TIME_ZONE!r}"
    raise ImproperlyConfigured(_problem) from None

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {"plain": {"format": "%(asctime)s %(levelname)s %(name)s: %(message)s"}},
    "filters": {"secrets": {"()": "casino.serving.logs.HideSecrets"}},
    "handlers": {
        "stderr": {"class": "logging.StreamHandler", "formatter": "plain", "filters": ["secrets"]},
        "none": {"class": "logging.NullHandler"},
    },
    "root": {"handlers": ["stderr"], "level": "WARNING"},
    "loggers": {
        # Django logs each 4xx reply as a warning, which would be noise.
        "django": {"handlers": [], "level": "ERROR"},
        "django.security.DisallowedHost": {"level": "CRITICAL"},
        # These loggers are silenced because they quote CASINO_ALERT_URL, which holds a secret.
        **{name: {"handlers": ["none"], "propagate": False} for name in ("apprise", "urllib3")},
    },
}

REST_FRAMEWORK = {
    "DEFAULT_AUTHENTICATION_CLASSES": [
        "tables.api.framework.TokenAuthentication",
        "tables.api.framework.SessionAuthentication",
    ],
    "DEFAULT_PERMISSION_CLASSES": ["rest_framework.permissions.IsAuthenticated"],
    "DEFAULT_RENDERER_CLASSES": ["tables.api.framework.JSONRenderer"],
    "DEFAULT_PARSER_CLASSES": ["rest_framework.parsers.JSONParser"],
    "DEFAULT_CONTENT_NEGOTIATION_CLASS": "tables.api.framework.FirstRendererNegotiation",
    "DEFAULT_METADATA_CLASS": None,
    "DEFAULT_SCHEMA_CLASS": "drf_spectacular.openapi.AutoSchema",
    "EXCEPTION_HANDLER": "tables.api.errors.handle_exception",
}

SPECTACULAR_SETTINGS = {
    "TITLE": "Vingt-et-un",
    "DESCRIPTION": "Money is in cents of a play chip. The manual describes the socket.",
    "VERSION": "1",
    "OAS_VERSION": "3.1.0",
    "SERVE_INCLUDE_SCHEMA": False,
    "SCHEMA_PATH_PREFIX": "/api/v1",
    "POSTPROCESSING_HOOKS": [
        "tables.api.schema.add_shapes",
        "casino.integration.api.base.add_webhooks",
    ],
    "SWAGGER_UI_DIST": "SIDECAR",
    "SWAGGER_UI_FAVICON_HREF": "SIDECAR",
    "SWAGGER_UI_SETTINGS": {"validatorUrl": None},
}
