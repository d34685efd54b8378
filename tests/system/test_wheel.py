"""The built package holds all that it needs, under one name."""

import os
import re
import shutil
import site
import subprocess
import sys
import zipfile
from importlib.metadata import version
from pathlib import Path

from tests.support import ADMIN_KEY, Server

ROOT = Path(__file__).parents[2]
INSTALLED_AS = {"app": "chaffwall", "classifiers": "chaffwall/classifiers", "migrations": "chaffwall/migrations"}


def build_wheel(folder):
    source = folder / "source"
    for name in INSTALLED_AS:
        shutil.copytree(ROOT / name, source / name)
    for name in ("pyproject.toml", "README.md", "LICENSE"):
        shutil.copy(ROOT / name, source)
    options = ["--quiet", "--no-deps", "--no-build-isolation", "--wheel-dir", folder]
    subprocess.run([sys.executable, "-m", "pip", "wheel", *options, source], check=True)
    return next(folder.glob("*.whl"))


def install(wheel, venv):
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", venv], check=True)
    options = ["--quiet", "--no-deps", "--no-index", "--no-compile"]
    subprocess.run(
        [sys.executable, "-m", "pip", "--python", venv / "bin/python", "install", *options, wheel], check=True
    )
    # The libraries are borrowed. A folder named in a .pth file has its own .pth files ignored, the checkout's too.
    [packages] = venv.glob("lib/*/site-packages")
    (packages / "libraries.pth").write_text("\n".join(site.getsitepackages()))
    return venv / "bin/chaffwall"


def test_a_wheel_serves_from_a_project_that_has_folders_named_like_ours(tmp_path, request):
    wheel, project = build_wheel(tmp_path), tmp_path / "project"
    program = install(wheel, tmp_path / "venv")
    for name in INSTALLED_AS:
        (project / name).mkdir(parents=True)
        (project / name / "__init__.py").write_text("raise SystemExit('the project was imported')")
    variables = {"CHAFFWALL_ADMIN_KEY": ADMIN_KEY, "PYTHONPATH": str(project)}
    server = Server(project / "server.log", (), variables, program=program)
    request.addfinalizer(server.stop)
    client = server.ready().client

    verdict = client.post("/v1/comments", json={"content": "Thanks, the second step fixed it."}).json()

    assert (verdict["verdict"], verdict["model"]) == ("ham", "starter")
    for page in ("/console", "/docs"):
        assets = re.findall(r'(?:src|href)="(/[^"]+\.(?:css|js)[^"]*)"', client.get(page).raise_for_status().text)
        assert {client.get(asset).status_code for asset in assets} == {200}
    said = subprocess.check_output([program, "--version"], cwd=project, env=os.environ | variables, text=True)
    assert said == f"chaffwall {version('chaffwall')}\n"
    sources = {
        f"{place}/{path.relative_to(ROOT / name)}"
        for name, place in INSTALLED_AS.items()
        for path in (ROOT / name).rglob("*.*")
        if path.suffix != ".pyc" and path.name[0] != "."
    }
    assert {name for name in zipfile.ZipFile(wheel).namelist() if ".dist-info/" not in name} == sources
