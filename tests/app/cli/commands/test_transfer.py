import json

import pytest

from chaffwall.errors import Refusal
from tests.support import chaffwall, sqlite_only

pytestmark = [sqlite_only, pytest.mark.usefixtures("environment")]


def test_import_tells_people_what_happened_and_export_gives_it_back(tmp_path):
    path = tmp_path / "shop.csv"
    path.write_text("Words,stars,status\nGood\x11,5,published\nBad,1,hidden\nOdd,\x1b[2Jmany,published\n")
    assert "nothing was stored" in chaffwall("import", path, "--map", "content=Words", "--dry-run").stdout
    assert chaffwall("export").stdout == ""

    shown = chaffwall("import", path, "--map", "content=Words").stdout
    for expected in ("Read 2 rows: 1 ham, 0 spam, 1 unlabelled", "Skipped shop.csv, line 4: stars", "Would be held"):
        assert expected in shown
    assert "Repaired shop.csv, line 2" in shown
    assert "\x1b" not in shown
    rows = [json.loads(line) for line in chaffwall("export").stdout.splitlines()]
    assert [(row["content"], row["label"], row["removed"]) for row in rows] == [
        ("Good", "ham", False),
        ("Bad", None, True),
    ]

    path.write_bytes(chaffwall("export", "--format", "csv").stdout_bytes)
    assert json.loads(chaffwall("import", path, "--json").stdout)["duplicates"] == 2


def test_an_import_that_reads_no_row_fails(tmp_path):
    (tmp_path / "a").write_text("content,rating\nGood,10\n")
    with pytest.raises(Refusal, match="No row"):
        chaffwall("import", tmp_path / "a")
