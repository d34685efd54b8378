"""The examples in integrations/, each run against a real server and used in Chromium."""

import configparser
import os
import re
import shlex
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import httpx
import pytest

from benchmarks.rig.processes import free_port, listens, wait_until
from chaffwall.services.verdicts.evidence.form_evidence import INSTANT_SECONDS
from tests.support import ADMIN_KEY, CHAFFWALL, require, sqlite_only

ROOT = Path(__file__).parents[2]
EXAMPLES = ROOT / "integrations"
DJANGO_SETTINGS = """
import os
globals().update({name: value for name, value in os.environ.items() if name.startswith("CHAFFWALL_")})
SECRET_KEY, ALLOWED_HOSTS, ROOT_URLCONF, INSTALLED_APPS = "for tests", ["127.0.0.1"], "comments.urls", ["comments"]
DATABASES = {"default": {"ENGINE": "django.db.backends.sqlite3", "NAME": "comments.db"}}
MIDDLEWARE = ["django.middleware.csrf.CsrfViewMiddleware"]
TEMPLATES = [{"BACKEND": "django.template.backends.django.DjangoTemplates", "APP_DIRS": True}]
"""

pytestmark = sqlite_only


@pytest.mark.parametrize("example", ["html", "django"])
def test_an_example_publishes_holds_follows_and_outlasts_a_hung_server(
    example, serve, launch, browser, tmp_path, monkeypatch
):
    server, port = serve(), free_port()
    api, url = server.client, f"http://127.0.0.1:{port}"
    variables = {
        "CHAFFWALL_URL": server.url,
        "CHAFFWALL_KEY": api.post("/v1/admin/keys", json={"role": "submit"}).json()["key"],
        "CHAFFWALL_WEBHOOK_SECRET": api.post("/v1/admin/webhooks", json={"url": f"{url}/hooks/chaffwall"}).json()[
            "secret"
        ],
        "PYTHONPATH": f"{tmp_path}{os.pathsep}{EXAMPLES / 'django'}",
        "DJANGO_SETTINGS_MODULE": "settings",
        "RETRY_SECONDS": "1",
    }
    django = [sys.executable, "-m", "django"]
    monkeypatch.chdir(tmp_path)
    if example == "django":
        (tmp_path / "settings.py").write_text(DJANGO_SETTINGS)
        subprocess.run([*django, "migrate", "--run-syncdb"], env=os.environ | variables, check=True)
        launch(*django, "runserver", "--noreload", str(port), **variables)
    else:
        launch(sys.executable, EXAMPLES / "html/server.py", str(port), **variables)
    wait_until(lambda: listens(port))
    address = f"{url}/comments/rye" if example == "django" else url

    def write(page, name, text, before_sending=lambda: None):
        with page.expect_response("**/form-token*"):
            page.goto(address)
        page.get_by_label("Name").fill(name)
        page.get_by_label("Text").fill(text)
        page.wait_for_timeout(1000 * INSTANT_SECONDS)
        before_sending()
        with page.expect_navigation(wait_until="commit"):
            page.get_by_role("button").click()

    def shown():
        return re.findall(r'class="comment">(?:<b>)?(\w+)', httpx.get(address, trust_env=False).text)

    with browser.new_context() as reader, httpx.Client(trust_env=False) as robot:
        write(reader.new_page(), "Ines", "Is <i>rye</i> fine for the starter too?")
        csrf = robot.get(address).cookies.get("csrftoken", "")
        robot.post(address, data={"name": "Tom", "text": "Does it keep for a week?", "csrfmiddlewaretoken": csrf})
        assert shown() == ["Ines"] and "<i>" not in robot.get(address).text

        [held] = api.get("/v1/submissions?verdict=hold").json()["items"]
        api.put(f"/v1/submissions/{held['id']}/label", json={"label": "ham"})
        wait_until(lambda: shown() == ["Ines", "Tom"], 60)
        assert robot.post(f"{url}/hooks/chaffwall", json={"type": "ping"}).status_code == 401

        write(reader.new_page(), "Ole", "Mine rose well.", lambda: server.process.send_signal(signal.SIGSTOP))
        assert shown() == ["Ines", "Tom"]
        server.process.send_signal(signal.SIGCONT)
        if example == "django":
            subprocess.run([*django, "check_comments"], env=os.environ | variables, check=True)
        wait_until(lambda: shown() == ["Ines", "Tom", "Ole"], 60)
        assert len(api.get("/v1/submissions").json()["items"]) == 3


def test_the_systemd_unit_is_valid_and_its_command_serves_and_stops_cleanly(launch, tmp_path, backend):
    require(shutil.which("systemd-analyze"), "systemd")
    unit = (EXAMPLES / "systemd/chaffwall.service").read_text()
    unit = unit.replace("/opt/chaffwall/bin/chaffwall", CHAFFWALL).replace(
        "/var/lib/chaffwall", str(tmp_path / "state")
    )
    (path := tmp_path / "chaffwall.service").write_text(unit)
    verified = subprocess.run(["systemd-analyze", "verify", path], capture_output=True, text=True)
    assert (verified.returncode, "chaffwall" in verified.stderr) == (0, False), verified.stderr

    parsed, port = configparser.ConfigParser(), free_port()
    parsed.read_string(unit)
    variables = dict([parsed["Service"]["Environment"].split("=")], CHAFFWALL_ADMIN_KEY=ADMIN_KEY)
    process = launch(*shlex.split(parsed["Service"]["ExecStart"]), "--port", str(port), **variables)
    wait_until(lambda: listens(port))
    assert httpx.get(f"http://127.0.0.1:{port}/readyz", timeout=60, trust_env=False).is_success
    process.terminate()
    assert (process.wait(45), (tmp_path / "state/chaffwall.db").exists()) == (0, True)
