import os
import shutil
import signal
import subprocess
import tempfile
from contextlib import suppress
from pathlib import Path

import pytest

from benchmarks.rig.processes import free_port
from tests.support import require


@pytest.fixture
def launch(tmp_path):
    """Starts a program, which is killed after the test with all that it started. Its `log` holds what it said."""
    started = []

    def start(*command, stdout=None, **variables):
        log = tmp_path / f"program-{len(started)}.log"
        with log.open("w") as output:
            process = subprocess.Popen(
                list(map(str, command)),
                env={**os.environ, **variables},
                cwd=tmp_path,
                stdout=stdout or output,
                stderr=output,
                start_new_session=True,
            )
        process.log = log
        started.append(process)
        return process

    yield start
    for process in started:
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
        process.communicate()


class Postgres:
    """A cluster of the test's own, to stop and start."""

    def __init__(self, programs, folder):
        self._programs, self._folder, self._port = programs, folder, free_port()
        self._user = "postgres" if os.geteuid() == 0 else None  # it refuses to run as root
        if self._user:
            shutil.chown(folder, self._user)
        self._run("initdb", "--auth=trust", "--encoding=UTF8", "--username=postgres", "--no-sync")
        self.url = f"postgresql://postgres@127.0.0.1:{self._port}/postgres"

    def _run(self, program, *arguments, check=True):
        command = [self._programs / program, "-D", self._folder, *arguments]
        subprocess.run(command, user=self._user, cwd=self._folder, check=check, stdout=subprocess.DEVNULL)

    def start(self, options=""):
        self._run("pg_ctl", "-l", "log", "-t", "300", "-o", f"-h 127.0.0.1 -p {self._port} -k '' {options}", "start")

    def stop(self, mode, check=True):
        self._run("pg_ctl", "-m", mode, "-t", "300", "stop", check=check)


@pytest.fixture
def own_postgres():
    programs = max(Path("/usr/lib/postgresql").glob("*/bin"), default=None)
    require(programs, "Debian's postgresql")
    with tempfile.TemporaryDirectory() as folder:
        cluster = Postgres(programs, Path(folder))
        cluster.start()
        yield cluster
        cluster.stop("immediate", check=False)
