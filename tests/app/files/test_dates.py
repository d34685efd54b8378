import pytest

from chaffwall.errors import Refusal


def dates(read, *cells, **options):
    result = read("content;created_at\n" + "".join(f"x;{cell}\n" for cell in cells), **options)
    return [record.created_at and record.created_at.timestamp() for record in result.records], result.skipped


@pytest.mark.parametrize(
    "cell",
    [
        *("2024-03-14T18:00:00Z", "2024-03-14 18:00:00 UTC", "2024-03-14 13:00:00 -0500", "2024/3/14 18:00"),
        *("3/14/2024 6:00 PM", "14/03/24 18:00", "14.03.2024 18:00:00", "14-03-2024 18:00", "14-Mar-2024 18:00"),
        *("March 14, 2024 at 6:00 pm", "Thu, 14 Mar 2024 18:00:00 +0000", "14 March 2024 11:00 PDT"),
        *("Thu Mar 14 2024 20:00:00 GMT+0200 (Eastern European Standard Time)", "6:00 PM 3/14/2024"),
        *("1710439200", "1710439200000", "20240314180000", "45365.75"),
    ],
)
def test_spellings_of_one_moment(read, cell):
    assert dates(read, cell) == ([1710439200], [])


@pytest.mark.parametrize("cell", ["March 2024", "yesterday", "2024", "31/31/2024", "1 Mar 2024 10:00 IST", "18:00"])
def test_nothing_is_guessed_from_part_of_a_date(read, cell):
    found, skipped = dates(read, cell)
    assert not found
    assert "not a whole date" in skipped[0][1]


def test_one_telling_date_decides_for_the_whole_file(read):
    assert dates(read, "01/02/2024", "13/02/2024") == dates(read, "2024-02-01", "2024-02-13")
    assert dates(read, "01/02/2024", "02/13/2024") == dates(read, "2024-01-02", "2024-02-13")
    assert "dmy order" in dates(read, "13/02/2024", "02/13/2024")[1][0][1]


def test_without_one_the_owner_is_asked(read):
    with pytest.raises(Refusal, match=r"line 3: '01/02/2024'.*--date-order"):
        dates(read, "03/03/2024", "01/02/2024")
    assert dates(read, "01/02/2024", date_order="mdy") == dates(read, "2024-01-02")
    assert dates(read, "01.02.2024") == dates(read, "2024-02-01")


def test_eight_digits_in_json_are_a_day(read):
    assert read('{"content": "x", "created_at": 20240314}').fields[0]["created_at"] == "2024-03-14T00:00:00Z"
