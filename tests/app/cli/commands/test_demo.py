import os
import re
import signal
import subprocess
from contextlib import suppress

import httpx

from benchmarks.rig.processes import free_port, wait_until
from tests.support import CHAFFWALL


def test_the_demo_shows_a_campaign_and_a_ring_and_leaves_nothing_behind(tmp_path):
    real, scratch, log, port = tmp_path / "real", tmp_path / "scratch", tmp_path / "log", free_port()
    real.mkdir()
    scratch.mkdir()
    variables = {"CHAFFWALL_DATA_DIR": real, "CHAFFWALL_DATABASE_URL": f"sqlite:///{real}/a.db", "TMPDIR": scratch}
    with log.open("w") as output:
        demo = subprocess.Popen(
            [CHAFFWALL, "demo", "--port", str(port)],
            env=os.environ | variables,
            cwd=real,
            stdout=output,
            stderr=subprocess.STDOUT,
            start_new_session=True,
        )
    try:
        with httpx.Client(base_url=f"http://127.0.0.1:{port}/console", timeout=60, trust_env=False) as web:

            def answers():
                assert demo.poll() is None, log.read_text()
                with suppress(httpx.TransportError):
                    return web.get("/").is_success

            wait_until(answers)
            name, password = re.search(r"sign in as\s+(\S+)\s+(\S+)", log.read_text()).groups()
            assert web.post("/sign-in", data={"name": name, "password": password}).status_code == 303
            assert "Campaign of" in web.get("/sites/default/queue").text
            wait_until(lambda: "Undecided" in web.get("/sites/default/rings").text)
        demo.terminate()
        demo.wait(60)
    finally:
        with suppress(ProcessLookupError):
            os.killpg(demo.pid, signal.SIGKILL)
        demo.wait()
    assert [*real.iterdir(), *scratch.glob("chaffwall-*")] == []
