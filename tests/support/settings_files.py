"""Runs a file of `casino.settings` afresh, to see what it makes of the environment."""

import runpy

from tests.support.site import ROOT


def read_settings(name):
    return runpy.run_path(str(ROOT / f"casino/settings/{name}.py"))
