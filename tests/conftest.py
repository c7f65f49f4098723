import json

import pytest
from click.testing import CliRunner
from hypothesis import HealthCheck, settings

from reviewer.cli.main import main

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


@pytest.fixture
def run(tmp_path, monkeypatch):
    """Runs the command in a scratch folder. With `--json` it returns the summary, else the whole outcome."""
    monkeypatch.chdir(tmp_path)

    def invoke(*arguments, exit_code=0):
        outcome = CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)
        assert outcome.exit_code == exit_code, outcome.output
        return json.loads(outcome.stdout) if "--json" in arguments and exit_code < 2 else outcome

    return invoke
