"""The manual agrees with the product. Its `sh` and `python` blocks are run; `text` blocks are only parsed."""

import json
import os
import re
import shutil
import subprocess
from importlib.util import find_spec
from pathlib import Path

import pytest
from pydantic import TypeAdapter

from chaffwall.akismet.routes import router as akismet_router
from chaffwall.classifiers.graph.detectors import DETECTORS, run_detectors
from chaffwall.classifiers.graph.review_graph import ReviewGraph
from chaffwall.classifiers.graph.simulated.marketplace import simulate_marketplace
from chaffwall.cli.main import COMMANDS, load_command
from chaffwall.domain import Record
from chaffwall.main import create_routes
from chaffwall.services.access.sites import SiteSettings
from chaffwall.settings import Settings
from tests.support import ADMIN_KEY, CHAFFWALL, require, sqlite_only

ROOT = Path(__file__).parents[1]
PAGES = {
    str(path.relative_to(ROOT)): path.read_text("utf-8")
    for pattern in ("*.md", "docs/*.md", "integrations/*/*.md")
    for path in sorted(ROOT.glob(pattern))
}
MANUAL = "\n".join(PAGES.values())
FENCE = re.compile(r"^ *```(\w*)\n(.*?)^ *```$", re.MULTILINE | re.DOTALL)
EXAMPLE = re.compile(r"^```sh\n(.*?)^```\n(?:\n```json\n(.*?)^```)?", re.MULTILINE | re.DOTALL)
STRICT_CURL = 'curl() { command curl --disable --noproxy "*" --silent --show-error --fail-with-body "$@"; }\n'


def commands():
    found = {}
    for name in COMMANDS:
        command = load_command(name)
        below = getattr(command, "commands", None)
        found |= {f"{name} {word}": inner for word, inner in below.items()} if below else {name: command}
    return found


def anchors(page):
    headings = re.findall(r"^#+ (.+)", FENCE.sub("", page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def assert_like(answer, shown):
    """Ids, scores and reasons vary with the model; the fields, the verdict and who abstains do not."""
    if isinstance(shown, dict):
        assert answer.keys() == shown.keys()
        assert answer["verdict"] == shown["verdict"]
        assert {k: v is None for k, v in answer["signals"].items()} == {
            k: v is None for k, v in shown["signals"].items()
        }
    else:
        assert answer == shown


@sqlite_only
def test_the_examples_work_on_a_real_server(serve, tmp_path):
    require(shutil.which("curl"), "curl")
    server = serve()
    stored = server.client.post("/v1/comments", json={"content": "Can the dough rest overnight?"}).json()
    variables = {"URL": server.url, "SITE": server.url, "KEY": ADMIN_KEY, "ID": stored["id"]}
    variables["PATH"] = f"{Path(CHAFFWALL).parent}{os.pathsep}{os.environ['PATH']}"
    examples = [found for name, page in PAGES.items() if name.startswith("docs/") for found in EXAMPLE.findall(page)]
    assert examples

    for script, shown in examples:
        done = subprocess.run(
            ["sh", "-euc", STRICT_CURL + script],
            cwd=tmp_path,
            env={**os.environ, **variables},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            timeout=300,
        )
        assert done.returncode == 0, script + done.stdout + done.stderr
        if shown:
            assert_like(json.loads(done.stdout), json.loads(shown))


def test_the_example_detector_scores_every_review(monkeypatch):
    [source] = [code for language, code in FENCE.findall(PAGES["docs/architecture.md"]) if language == "python"]
    module = {}
    exec(source, module)
    monkeypatch.setitem(DETECTORS, "example", module["score"])
    market = simulate_marketplace(accounts=300, reviews=1200, products=30, seed=1, end=1.7e9)
    graph, _, _ = ReviewGraph.from_items(market.items)

    scores = run_detectors(graph, ["example"])["example"]

    assert len(scores) == len(graph)
    assert 0 <= scores.min() < scores.max() <= 1


@pytest.mark.parametrize(
    ("model", "spelling"), [(Settings, lambda name: f"CHAFFWALL_{name.upper()}"), (SiteSettings, str)]
)
def test_every_setting_is_documented_with_its_default(model, spelling):
    rows = dict(re.findall(r"^\| `(\w+)` \| (\S+) \|", PAGES["docs/settings.md"], re.MULTILINE))
    for name, field in model.model_fields.items():
        shown = rows[spelling(name)]
        if shown == "none":
            assert field.default in (None, ()), name
        else:
            assert TypeAdapter(field.annotation).validate_python(shown.strip("`")) == field.default, name
    known = {f"CHAFFWALL_{name.upper()}" for name in Settings.model_fields} | SiteSettings.model_fields.keys()
    assert rows.keys() <= known


def test_every_field_of_the_record_is_documented():
    first_cells = "".join(re.findall(r"^\|[^|]+", PAGES["docs/api.md"], re.MULTILINE))
    assert [name for name in Record.model_fields if f"`{name}`" not in first_cells] == []


def test_every_command_is_documented():
    assert [name for name in commands() if not re.search(f"`chaffwall {name}[ `]", PAGES["docs/settings.md"])] == []


def test_every_command_and_option_in_the_manual_exists():
    known = commands()
    for line in re.findall(r"(?:^ *|[`(])chaffwall (\w[^`\n#]*)", MANUAL, re.MULTILINE):
        names = [name for name in known if re.match(rf"{name}\b", line)]
        assert names, line
        options = {option for param in known[names[0]].params for option in (*param.opts, *param.secondary_opts)}
        assert set(re.findall(r"--[\w-]+", line)) <= options, line


def test_the_documented_routes_are_the_served_ones():
    described = create_routes(Settings()).openapi()["paths"]
    served = {(method.upper(), path) for path, methods in described.items() for method in methods}

    def named_in(page):
        found = re.findall(r"`([A-Z]+(?:, [A-Z]+)*) (/[^`?]+)", page)
        return {(method, path) for methods, path in found for method in methods.split(", ")}

    assert named_in(PAGES["docs/api.md"]) == named_in(MANUAL) == served
    akismet = {route.path.removeprefix("/akismet/{key}") for route in akismet_router.routes}
    assert set(re.findall(r"`(/1\.\d/[\w-]+)`", PAGES["docs/akismet.md"])) == akismet


def test_every_module_that_the_manual_runs_exists():
    modules = set(re.findall(r"python -m ((?:benchmarks|chaffwall)\.[\w.]+)", MANUAL))
    assert modules
    assert [name for name in modules if not find_spec(name)] == []


@pytest.mark.parametrize("name", PAGES)
def test_relative_links_lead_somewhere(name):
    for link in re.findall(r"\]\((?!\w+:)([^)]+)\)", FENCE.sub("", PAGES[name])):
        path, _, anchor = link.partition("#")
        target = (ROOT / name).parent / path if path else ROOT / name
        assert target.exists(), link
        assert not anchor or anchor in anchors(target.read_text("utf-8")), link


def test_the_readme_lists_every_page():
    assert [name for name in PAGES if name.startswith("docs/") and f"]({name})" not in PAGES["README.md"]] == []
