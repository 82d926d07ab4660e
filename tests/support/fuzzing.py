"""Runs schemathesis against a test's own site."""

import json
import os
import subprocess
import sys
from datetime import UTC, datetime, timedelta

CHECKS = (
    "not_a_server_error,status_code_conformance,content_type_conformance,"
    "response_schema_conformance,ignored_auth"
)
# Set this for a longer search, which also tries the edges of every field.
EXAMPLES = os.environ.get("FUZZ_EXAMPLES")


def fuzz(site, secret, *options, examples=5, edges=False, **known):
    """Fails on a 500 or a departure from the schema. `known` fixes the values of path segments."""
    lines = [f'"path.{name}" = {json.dumps(value)}' for name, value in known.items()]
    (site.folder / "schemathesis.toml").write_text("\n".join(["[parameters]", *lines]))
    command = [sys.executable, "-m", "schemathesis.cli", "run", f"{site.url}/api/schema"]
    command += ["--header", f"Authorization: Bearer {secret}", "--checks", CHECKS, "--seed", "21"]
    command += ["--max-examples", EXAMPLES or str(examples), "--generation-database", "none"]
    command += ["--request-timeout", "60", "--suppress-health-check", "too_slow"]
    command += ["--phases", "coverage,fuzzing" if edges or EXAMPLES else "fuzzing", *options]
    done = subprocess.run(command, cwd=site.folder, capture_output=True, text=True, check=False)
    print(done.stdout, done.stderr)
    assert done.returncode == 0


def make_tournament(operator, name):
    """Gives the fuzzer a real tournament to ask for, in a season called Winter."""
    tomorrow = datetime.now(UTC) + timedelta(days=1)
    terms = {"title": "Friday night", "game": "classic", "chips": 100_000, "rounds": 3}
    terms |= {"starts_at": tomorrow.isoformat(), "season": "Winter", "weekly": True}
    made = operator.call("PUT", f"operator/rooms/{name}", terms)
    assert made.ok, made.text
