import json

import pytest

from chaffwall.errors import Refusal
from tests.shop import honest_shop, records, slow_ring
from tests.support import chaffwall, sqlite_only

ROWS = records(slow_ring() + honest_shop(600, 150, 60))


def write(tmp_path, rows):
    path = tmp_path / "reviews.jsonl"
    path.write_text("".join(json.dumps(row) + "\n" for row in rows))
    return path


def lines(*arguments):
    return [json.loads(line) for line in chaffwall("graph", "scan", *arguments, "--json").stdout.splitlines()]


def test_each_record_with_an_author_and_a_target_gets_a_line_in_order(tmp_path):
    printed = lines(write(tmp_path, [{"external_id": "anonymous", "rating": 5, "target_id": "lamp"}, *ROWS]))
    assert [line["external_id"] for line in printed] == [row["external_id"] for row in ROWS]
    assert " ".join(printed[0]) == "external_id prior gang speagle fbox fraudar nash ddf score ring"
    assert [line["ring"] for line in printed] == ["ring-1"] * 32 + [None] * 600
    assert {line["ddf"] for line in printed} == {None}


def test_labels_are_ignored_unless_asked_for(tmp_path):
    plain = lines(write(tmp_path, ROWS))
    labelled = write(tmp_path, [row | {"label": "spam" if row["rating"] == 4 else "ham"} for row in ROWS])
    assert lines(labelled) == plain
    learned = lines(labelled, "--use-labels")
    assert [line["score"] for line in learned] != [line["score"] for line in plain]
    assert [line | {"score": 0} for line in learned] == [line | {"score": 0} for line in plain]


def test_people_get_the_rings_in_words_and_users_text_cannot_steer_the_terminal(tmp_path):
    rows = [row | {"author_id": row["author_id"].replace("member", "\x1b[2J[/b]")} for row in ROWS]
    report = chaffwall("graph", "scan", write(tmp_path, rows)).stdout
    assert "Rings: 1." in report
    assert "8 accounts wrote 32 reviews of the same 4 products" in report
    assert "\x1b" not in report


def test_a_file_without_authors_says_why_nothing_is_scored(tmp_path):
    result = chaffwall("graph", "scan", write(tmp_path, [{"content": "Nice", "rating": 5}]), "--json")
    assert (result.exit_code, result.stdout) == (0, "")
    assert "--map author_id=COLUMN" in result.stderr


def test_a_file_and_a_site_together_are_refused(tmp_path):
    with pytest.raises(Refusal, match="not both"):
        chaffwall("graph", "scan", write(tmp_path, ROWS), "--site", "shop")


@sqlite_only
def test_stored_reviews_score_as_their_file_does(client, tmp_path):
    client.post("/v1/submissions/batch", json={"items": ROWS}).raise_for_status()
    assert lines() == lines(write(tmp_path, ROWS))
