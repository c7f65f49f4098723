import subprocess
import sys

import pytest

INTERRUPTED_AT = """
import signal, sys
signal.signal(signal.SIGINT, signal.default_int_handler)
module = sys.argv.pop(1)
sys.addaudithook(lambda event, args: event == "import" and args[0] == module and signal.raise_signal(signal.SIGINT))
import reviewer.__main__
"""


@pytest.mark.parametrize("module", ["click", "reviewer.settings", "numpy"])
def test_ctrl_c_during_an_import_ends_in_one_line(module, tmp_path):
    command = [sys.executable, "-c", INTERRUPTED_AT, module, "scan", "a.jsonl"]
    ended = subprocess.run(command, capture_output=True, text=True, cwd=tmp_path, check=False)
    assert (ended.returncode, ended.stderr.strip()) == (130, "Interrupted.")
