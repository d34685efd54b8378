"""The built package holds all that it needs."""

import re
import site
import subprocess
import sys
import zipfile
from pathlib import Path

from tests.support import ADMIN_KEY, Server

ROOT = Path(__file__).parents[2]


def test_a_wheel_serves_from_outside_the_checkout(tmp_path, request):
    subprocess.run([sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path], cwd=ROOT, check=True)
    [wheel] = tmp_path.glob("*.whl")
    venv = tmp_path / "venv"
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", venv], check=True)
    install = ["--python", venv / "bin/python", "install", "--quiet", "--no-deps", "--no-index", "--no-compile", wheel]
    subprocess.run([sys.executable, "-m", "pip", *install], check=True)
    # The libraries are borrowed. A folder named in a .pth file has its own .pth files ignored, the checkout's too.
    [packages] = venv.glob("lib/*/site-packages")
    (packages / "libraries.pth").write_text("\n".join(site.getsitepackages()))
    variables = {"CHAFFWALL_ADMIN_KEY": ADMIN_KEY, "PYTHONPATH": ""}
    server = Server(tmp_path / "server.log", (), variables, program=venv / "bin/chaffwall")
    request.addfinalizer(server.stop)
    client = server.ready().client

    verdict = client.post("/v1/comments", json={"content": "Thanks, the second step fixed it."}).json()

    assert (verdict["verdict"], verdict["model"]) == ("ham", "starter")
    for page in ("/console", "/docs"):
        assets = re.findall(r'(?:src|href)="(/[^"]+\.(?:css|js)[^"]*)"', client.get(page).raise_for_status().text)
        assert {client.get(asset).status_code for asset in assets} == {200}
    where = [venv / "bin/python", "-I", "-c", "import app; print(app.__file__)"]
    assert subprocess.check_output(where, text=True).startswith(str(venv))
    needed = (path for name in ("app", "classifiers", "migrations") for path in (ROOT / name).rglob("*.*"))
    needed = {str(path.relative_to(ROOT)) for path in needed if path.suffix != ".pyc" and path.name[0] != "."}
    assert needed <= set(zipfile.ZipFile(wheel).namelist())
