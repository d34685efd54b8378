import gzip
import io
import json
import zipfile
from contextlib import suppress

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from chaffwall.errors import Refusal, TooLarge
from chaffwall.files import sources
from chaffwall.files.options import FileOptions
from chaffwall.files.reading import read_records

RECORDS = [{"content": f"Text {number} é", "external_id": str(number)} for number in range(3000)]
LINES = "".join(json.dumps(record) + "\n" for record in RECORDS).encode()


def zipped(files):
    with zipfile.ZipFile(packed := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return packed.getvalue()


@pytest.mark.parametrize(
    "content",
    [
        LINES,
        gzip.compress(LINES),
        gzip.compress(zipped({"a.gz": gzip.compress(LINES)})),
        zipped({"__MACOSX/._a": b"\0\5", "README": "Your export is ready.", "a": LINES}),
        LINES.decode().encode("utf-16"),
        json.dumps(RECORDS),
        json.dumps(RECORDS, indent=2, ensure_ascii=False),
        json.dumps({"count": 3000, "items": RECORDS}),
        json.dumps({"data": RECORDS[:9], "links": {}}) + "\n" + json.dumps({"data": RECORDS[9:]}),
        "\n".join(json.dumps(record, indent=1) for record in RECORDS),
    ],
    ids=range(10),
)
def test_json_however_it_is_laid_out_or_packed(read, content):
    result = read(content)
    assert (result.fields, result.skipped) == (RECORDS, [])


def test_bad_lines_are_skipped_and_mendable_ones_read(read):
    lines = ['{"content": "a"}', "", '{"content": ', "[1]", '{"content": "b", "rating": 7}', "[" * 100_000]
    lines += ['{"content": "c\x11", "rating": NaN}', '{"content": "d\\ud83d", "label": "SPAM", "id": 17}']
    result = read("\n".join(lines))
    assert result.fields[1:] == [{"content": "c"}, {"content": "d?", "label": "spam", "external_id": "17"}]
    assert [line for line, _ in result.skipped] == [3, 4, 5, 6]
    assert [line for line, _ in result.repairs] == [7]


def test_rows_of_an_array_know_their_line(read):
    assert [line for line, _ in read('[\n{"content": "a"},\n\n{"content": "b",\n"rating": 7},\n3]').skipped] == [4, 6]


def test_nested_fields_can_be_mapped(read):
    assert read('{"post": {"words": "Hi"}}', mapping={"content": "post.words"}).texts == ["Hi"]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (gzip.compress(LINES)[:-40], "cannot be read"),
        (zipped({"a": LINES})[:-40], "cannot be read"),
        (zipped({"xl/workbook.xml": "<"}), "damaged workbook"),
        (zipped({}), "is empty"),
        (gzip.compress(gzip.compress(gzip.compress(gzip.compress(LINES)))), "packed more than"),
        (bytes(range(256)) * 9, "is not text"),
        (b"\xd0\xcf\x11\xe0" + bytes(99), "Save it as XLSX"),
        (json.dumps(RECORDS)[:-1], "cut short"),
        ('[{"content": "a"},\n{"content" "b"}]', "line 2: not valid JSON"),
        ("[" * 100_000, "nested too deeply"),
        ('{"opinion": "Hi", "label": "ham"}', "--map content=NAME.*'opinion'"),
        ('{"content": "' + "x" * 4_100_000 + '"}', "line 1.*4,000,000"),
        ('[{"content": "' + "x" * 9_000_000, "line 1.*4,000,000"),
        ('content,label\n"' + "some words\n" * 400_000, "line 2: a quote is never closed"),
    ],
    ids=range(14),
)
def test_refusals_name_the_cause(read, content, message):
    with pytest.raises(Refusal, match=message):
        read(content)


def test_size_is_limited_after_unpacking(read, monkeypatch):
    for packed in (gzip.compress(LINES), zipped({"a": LINES[:90_000], "b": LINES[:90_000]})):
        with pytest.raises(TooLarge):
            read(packed, max_bytes=100_000)
    monkeypatch.setattr(sources, "ANY_RATIO_UP_TO", 2**20)
    with pytest.raises(TooLarge):
        read(gzip.compress(b" " * 2**22))


def test_progress_follows_the_file(tmp_path):
    (tmp_path / "a").write_bytes(gzip.compress(LINES))
    steps = []
    assert len(list(read_records(tmp_path / "a", FileOptions(), progress=lambda *step: steps.append(step)))) == 3000
    assert steps[0][1] < steps[1][1] <= steps[1][2] == len(LINES)
    with pytest.raises(Refusal, match="does not exist"):
        list(read_records(tmp_path / "b", FileOptions()))


STARTS = ["", "content,label,date,rating\n", '{"content":', "[", '{"data":[', "<disqus>", "<rss><wp:a/></rss><item>"]
PARTS = [*"\"\n\r,;{}[]<>&\0'1", "<post>", "</post>", "<![CDATA[", "]]>", '"label":', '"profile":', "1/2/24", "null"]


@settings(derandomize=True, deadline=None, max_examples=200, suppress_health_check=list(HealthCheck))
@given(st.sampled_from(STARTS), st.lists(st.sampled_from(PARTS).map(str.encode) | st.binary(max_size=4), max_size=30))
def test_any_bytes_give_records_remarks_or_a_refusal(read, start, parts):
    content = start.encode() + b"".join(parts)
    with suppress(Refusal):
        result = read(content)
        assert all(0 < line <= len(content) and cause for line, cause in result.skipped + result.repairs)
