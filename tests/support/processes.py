"""The command as a real process, and the surroundings that can go wrong around it."""

import json
import os
import signal
import subprocess
import sys
import time
from functools import partial

REVIEWER = [sys.executable, "-m", "reviewer"]

# Root may write anywhere, unless it gives up the capability to.
UNPRIVILEGED = ["setpriv", "--bounding-set=-all", "--inh-caps=-all"] if os.geteuid() == 0 else []


def limited(limit, size):
    """A prefix under which no file (`fsize`), or the heap (`data`), can grow past a size."""
    return ["prlimit", f"--{limit}={size}"]


def start(*arguments, under=(), **options):
    options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True, "errors": "replace"} | options
    heed_ctrl_c = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)  # A background job inherits it ignored.
    return subprocess.Popen([*under, *REVIEWER, *map(str, arguments)], preexec_fn=heed_ctrl_c, **options)


def finish(*arguments, exit_code=0, **options):
    """What the command printed: on stdout if it succeeded, else its last line on stderr."""
    process = start(*arguments, **options)
    output, errors = process.communicate(timeout=300)
    assert process.returncode == exit_code, errors
    assert "Traceback" not in errors
    return errors.splitlines()[-1] if exit_code else output


def wait_for(condition, process=None):
    """False if the process ended first."""
    deadline = time.monotonic() + 240
    while not condition():
        if process and process.poll() is not None:
            return False
        assert time.monotonic() < deadline
        time.sleep(0.001)
    return True


def wait_for_work(process, workspace, since):
    """Until a scan that was started after `since` has reported its first stage."""
    status = workspace / "jobs/scan.json"
    wait_for(lambda: status.exists() and json.loads(status.read_bytes())["reported"] > since, process)


def contents(folder):
    return {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def partial_files(folder):
    return list(folder.rglob(".reviewer-partial-*"))


def damage(path):
    """Flips bits in the middle of a file, and leaves its size."""
    data = bytearray(path.read_bytes())
    data[len(data) // 2] ^= 0x55
    path.write_bytes(data)


def tables(workspace):
    return sorted(path for path in workspace.glob("tables/**/*") if path.is_file())
