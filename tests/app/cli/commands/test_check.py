import json

import pytest

from chaffwall.errors import Refusal
from tests.support import chaffwall, sqlite_only

pytestmark = [sqlite_only, pytest.mark.usefixtures("environment")]
TEXT = "I baked this on Sunday and the whole family asked for more of it"


def test_a_file_gets_one_verdict_a_line_in_order_and_nothing_is_stored(tmp_path):
    path = tmp_path / "comments.csv"
    path.write_text("id,post_id,text,rating\n" + "".join(f"{n},p{n},{TEXT},\n" for n in range(9)) + "9,p,Odd,6\n")
    result = chaffwall("check", path, "--json")
    *verdicts, _ = [json.loads(line) for line in result.stdout.splitlines()]
    assert [verdict["external_id"] for verdict in verdicts] == list("012345678")
    alone = json.loads(chaffwall("check", "--text", TEXT, "--json").stdout)
    assert {(verdict["verdict"], verdict["score"]) for verdict in verdicts} == {(alone["verdict"], alone["score"])}
    assert "Skipped comments.csv, line 11" in result.stderr
    assert "9 checked" in chaffwall("check", path).stdout
    assert chaffwall("export").stdout == ""


def test_a_text_is_judged_with_what_the_site_knows(tmp_path):
    (tmp_path / "a").write_text(f"content,label\n{TEXT},spam\n")
    chaffwall("import", tmp_path / "a")
    shown = chaffwall("check", "--text", TEXT).stdout
    assert shown.startswith("spam")
    assert "marked the same text as spam" in shown


@pytest.mark.parametrize(
    "arguments", [(), ("a.csv", "--text", "x"), ("--text", "x", "--rating", "6"), ("missing.csv",)]
)
def test_refusals(arguments):
    with pytest.raises(Refusal):
        chaffwall("check", *arguments)


def test_a_row_that_cannot_be_read_keeps_its_line(tmp_path):
    mixed, bad = tmp_path / "mixed.jsonl", tmp_path / "bad.jsonl"
    bad.write_text('{"content": "Odd", "rating": 6}\n')
    mixed.write_text('{"content": "A", "external_id": "a"}\n{"content": \n{"content": "B", "external_id": "b"}\n')

    result = chaffwall("check", mixed, bad, "--json")

    lines = [json.loads(line) for line in result.stdout.splitlines()]
    assert result.exit_code == 0
    assert [line.get("external_id") or (line["file"], line["line"]) for line in lines] == [
        *("a", ("mixed.jsonl", 2), "b", ("bad.jsonl", 1))
    ]
    assert lines[3]["verdict"] is None and "rating" in lines[3]["error"]
    with pytest.raises(Refusal, match="No row"):
        chaffwall("check", bad, "--json")
