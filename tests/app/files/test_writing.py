import csv
import io
from datetime import UTC

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from chaffwall.domain import FileRecord
from chaffwall.files.writing import chunks

AWKWARD = [*"=+-@\t\r\n'\" ,;\x11\x85\u2028\ufeff＝", "NULL", "7.0", "1.5E+10", "n/a", "Total", "id"]
texts = st.lists(st.sampled_from(AWKWARD) | st.text(max_size=3), max_size=4).map("".join)
TEXT_FIELDS = ("content", "title", "context", "external_id", "target_id", "author_id", "author_name", "ip", "honeypot")
rows = st.fixed_dictionaries(
    {"id": st.binary(min_size=12, max_size=12).map(bytes.hex), "version": st.integers(1, 9)},
    optional=dict.fromkeys(TEXT_FIELDS, texts)
    | {
        "kind": st.sampled_from(["comment", "review"]),
        "rating": st.floats(1, 5),
        "verified": st.booleans(),
        "label": st.sampled_from(["spam", "ham", None]),
        "removed": st.booleans(),
        "created_at": st.datetimes(timezones=st.just(UTC)).map(lambda at: at.replace(year=2024)),
        "profile": st.dictionaries(texts, st.none() | st.booleans() | st.integers(-9, 9) | st.floats(-9, 9) | texts),
        "reasons": st.just([{"signal": "bayes", "text": "=1"}]),
    },
)


@pytest.mark.parametrize("format_", ["jsonl", "csv"])
@settings(derandomize=True, deadline=None, max_examples=100, suppress_health_check=list(HealthCheck))
@given(st.lists(rows, max_size=3))
def test_reading_an_export_gives_the_same_records(read, format_, exported):
    result = read(b"".join(chunks(exported, format_)))
    assert result.records == [FileRecord.model_validate(row) for row in exported]
    assert not result.skipped + result.repairs


@pytest.mark.parametrize("start", ["=", "+", "-", "@", "\t=", "\r=", "\n=", " =", "＝"])
def test_no_cell_can_run_as_a_formula(start):
    written = b"".join(chunks([dict.fromkeys(TEXT_FIELDS, start + "1+1")], "csv"))
    _, cells = csv.reader(io.StringIO(written.decode("utf-8-sig"), newline=""))
    assert [cell for cell in cells if cell] == [f"'{start}1+1"] * len(TEXT_FIELDS)
