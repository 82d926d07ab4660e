"""Settings, a module for each concern. docs/operate/deploy.md lists the environment variables."""

from casino.settings.accounts import *  # noqa: F403
from casino.settings.base import *  # noqa: F403
from casino.settings.console import *  # noqa: F403
from casino.settings.languages import *  # noqa: F403
from casino.settings.origins import *  # noqa: F403
from casino.settings.security import *  # noqa: F403
from casino.settings.storage import *  # noqa: F403
