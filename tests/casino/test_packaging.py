import os
import subprocess
import sys

import pytest
import requests

from tests.support.site import ROOT, Site


def python(*arguments):
    subprocess.run([sys.executable, "-m", *map(str, arguments)], check=True, capture_output=True)


@pytest.mark.slow
@pytest.mark.parametrize("source", ["wheel", "git"])
def test_an_installed_copy_serves_its_templates_static_files_and_french(tmp_path, source):
    package = f"git+{ROOT.as_uri()}"
    if source == "wheel":
        python("build", "--wheel", "--no-isolation", "--outdir", tmp_path, ROOT)
        [package] = tmp_path.glob("*.whl")
    home = tmp_path / "installed"
    python("pip", "install", "--no-deps", "--no-build-isolation", "--target", home, package)
    site = Site(tmp_path / "site", [sys.executable, home / "bin/casino"], PYTHONPATH=str(home))
    assert str(home) in site.python("import casino; print(casino.__file__)")
    try:
        site.serve()
        with requests.Session() as http:
            http.trust_env = False
            http.headers["Accept-Language"] = "fr"
            assert "Play now" not in http.get(site.url).text
            csrf = {"csrfmiddlewaretoken": http.cookies["csrftoken"]}
            assert "Parier encore" in http.post(f"{site.url}/play", csrf).text
            for path in ("/static/casino/header.js", "/admin/login/", "/api/docs"):
                assert http.get(site.url + path).status_code == 200
    finally:
        site.stop()


@pytest.mark.slow
def test_the_benchmarks_start_without_a_site():
    environment = {k: v for k, v in os.environ.items() if k != "DJANGO_SETTINGS_MODULE"}
    command = [sys.executable, "-m", "benchmarks", "--help"]
    assert "measures" in subprocess.check_output(command, cwd=ROOT, env=environment, text=True)
