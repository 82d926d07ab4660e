"""Runs schemathesis against a test's own site."""

import json
import os
import subprocess
import sys
from datetime import UTC, datetime, timedelta
from pathlib import Path

from tests.support.once import FOLDER_VARIABLE

CHECKS = (
    "not_a_server_error,status_code_conformance,content_type_conformance,"
    "response_schema_conformance,ignored_auth"
)
# Set this for a longer search, which also tries the edges of every field.
EXAMPLES = os.environ.get("FUZZ_EXAMPLES")
# A second run with known segments would only repeat its requests to a path that has none.
ONLY_PATHS_WITH_SEGMENTS = "--exclude-path-regex", "^[^{]*$"


def fuzz(site, secret, *options, examples=5, edges=False, **known):
    """Fails on a 500 or a departure from the schema. `known` fixes the values of path segments."""
    lines = [f'"path.{name}" = {json.dumps(value)}' for name, value in known.items()]
    (site.folder / "schemathesis.toml").write_text("\n".join(["[parameters]", *lines]))
    command = [sys.executable, "-m", "schemathesis.cli", "run", f"{site.url}/api/schema"]
    command += ["--header", f"Authorization: Bearer {secret}", "--checks", CHECKS, "--seed", "21"]
    command += ["--max-examples", EXAMPLES or str(examples), "--generation-database", "none"]
    command += ["--request-timeout", "60", "--suppress-health-check", "too_slow"]
    command += ["--phases", "coverage,fuzzing" if edges or EXAMPLES else "fuzzing", *options]
    # Hypothesis keeps its Unicode tables there, and takes two seconds to make them.
    storage = {"HYPOTHESIS_STORAGE_DIRECTORY": str(Path(os.environ[FOLDER_VARIABLE], "hypothesis"))}
    done = subprocess.run(
        command, cwd=site.folder, env=os.environ | storage, capture_output=True, text=True
    )
    print(done.stdout, done.stderr)
    assert done.returncode == 0


def make_tournament(operator, name):
    """Gives the fuzzer a real tournament to ask for, in a season called Winter."""
    tomorrow = datetime.now(UTC) + timedelta(days=1)
    terms = {"title": "Friday night", "game": "classic", "chips": 100_000, "rounds": 3}
    terms |= {"starts_at": tomorrow.isoformat(), "season": "Winter", "weekly": True}
    made = operator.call("PUT", f"operator/rooms/{name}", terms)
    assert made.ok, made.text
