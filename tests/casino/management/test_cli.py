import pytest
from django.core.management import get_commands

from casino import __version__
from casino.management.cli import COMMANDS
from tests.support.site import Site

pytestmark = pytest.mark.slow


@pytest.fixture
def site(tmp_path):
    return Site(tmp_path)


def test_the_version_is_the_projects(site):
    assert site.run("--version") == f"vingt-et-un {__version__}\n"


def test_every_listed_command_exists_and_each_of_ours_is_listed():
    listed = {name.replace("-", "_") for names in COMMANDS.values() for name in names.split()}
    ours = {name for name, app in get_commands().items() if app == "casino"}
    assert ours <= listed <= set(get_commands())


def test_djangos_other_commands_are_neither_offered_nor_run(site):
    offered = site.run("help")
    assert "audit" in offered
    for name in ("flush", "loaddata", "runserver", "startapp"):
        assert name not in offered
        refused = site.attempt(name)
        assert (refused.returncode, "There is no command" in refused.stderr) == (2, True)


def test_help_describes_one_command(site):
    assert "--reason" in site.run("help", "replace-key")
