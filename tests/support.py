"""What tests of several parts share."""

import gc
import os
import signal
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import httpx
import pytest

from benchmarks.rig.processes import free_port, wait_until

ADMIN_KEY = "an-admin-key-for-tests-0123456789abcdef"
CHAFFWALL = str(Path(sys.executable).with_name("chaffwall"))

sqlite_only = pytest.mark.parametrize("backend", ["sqlite"])
postgres_only = pytest.mark.parametrize("backend", ["postgresql"])


def require(present, what):
    """Skips the test where something is missing, but never in CI."""
    if not present:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"needs {what}")


def finished_job(client, job):
    def finished():
        found = client.get(f"/v1/admin/jobs/{job['id']}").json()
        return found if found.get("state") in ("done", "failed") else None

    return wait_until(finished)


def chaffwall(*arguments):
    """Runs a command in this process and returns typer's result. A refusal is raised."""
    from typer.testing import CliRunner

    from chaffwall.cli.main import cli

    gc.collect()  # closes the connections of earlier commands, as the end of their process would
    return CliRunner().invoke(cli, [str(argument) for argument in arguments], catch_exceptions=False)


class Server:
    def __init__(self, log, arguments, variables, program=CHAFFWALL):
        port = free_port()
        self.log, self.url = log, f"http://127.0.0.1:{port}"
        with log.open("w") as output:
            self.process = subprocess.Popen(
                [program, "serve", "--port", str(port), *arguments],
                env={**os.environ, **variables},
                cwd=log.parent,
                stdout=output,
                stderr=subprocess.STDOUT,
                start_new_session=True,
            )
        headers = {"Authorization": f"Bearer {ADMIN_KEY}"}
        self.client = httpx.Client(base_url=self.url, headers=headers, timeout=60, trust_env=False)

    def ready(self):
        def answers():
            assert self.process.poll() is None, self.log.read_text()
            with suppress(httpx.TransportError):
                return self.client.get("/readyz").status_code == 200

        wait_until(answers)
        return self

    def stop(self):
        """Kills it and every process that it started."""
        self.client.close()
        with suppress(ProcessLookupError):
            os.killpg(self.process.pid, signal.SIGKILL)
        self.process.wait()
