import ast
import sys
import tomllib
from importlib.metadata import packages_distributions

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from tests.support.site import ROOT, Site

OURS = ("casino", "tables", "ledger")


def imported_packages():
    for path in (path for package in OURS for path in (ROOT / package).rglob("*.py")):
        for node in ast.walk(ast.parse(path.read_text())):
            if isinstance(node, ast.Import):
                yield from (alias.name.partition(".")[0] for alias in node.names)
            elif isinstance(node, ast.ImportFrom) and not node.level:
                yield node.module.partition(".")[0]


@pytest.mark.slow
def test_every_library_that_the_site_imports_is_declared_with_a_lower_bound():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    bounded = {
        canonicalize_name(Requirement(line).name)
        for line in project["dependencies"]
        if ">=" in line
    }
    sources = packages_distributions()
    libraries = set(imported_packages()) - {*OURS, *sys.stdlib_module_names}
    assert [
        name for name in libraries if not bounded & {*map(canonicalize_name, sources[name])}
    ] == []


def allows(name, version, **machine):
    """Whether pyproject.toml and constraints.txt both let that machine install that version."""
    lines = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["dependencies"]
    lines += (ROOT / "constraints.txt").read_text().splitlines()
    return all(
        version in each.specifier
        for each in map(Requirement, lines)
        if each.name == name and (not each.marker or each.marker.evaluate(machine))
    )


def test_an_intel_mac_gets_a_cryptography_that_has_a_wheel_for_it():
    intel = {"sys_platform": "darwin", "platform_machine": "x86_64"}
    assert allows("cryptography", "48.0.1", **intel)
    assert not allows("cryptography", "49.0.0", **intel)
    assert not allows("cryptography", "48.0.1", **intel | {"platform_machine": "arm64"})


@pytest.mark.slow
def test_a_machine_without_time_zone_files_still_knows_the_zones(tmp_path):
    site = Site(tmp_path, PYTHONTZPATH="", CASINO_TIME_ZONE="Asia/Kolkata")
    now = site.python("from django.utils import timezone; print(timezone.localtime())")
    assert now.endswith("+05:30\n")
