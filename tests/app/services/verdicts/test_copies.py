"""What counts as a copy of another's text, or of the link on their name."""

import pytest

from tests.support import sqlite_only

ORIGINAL = "The ferry from the north pier only runs twice a day in winter, so check the board before you walk down."
LINK = "https://ferries.example/times"

pytestmark = sqlite_only


def is_taken_for_a_copy(client, **record):
    return "copies" in {reason["signal"] for reason in client.post("/v1/comments", json=record).json()["reasons"]}


@pytest.mark.parametrize(
    ("reply", "is_copy"),
    [
        (f"{ORIGINAL} {LINK}", True),
        (f"<blockquote>{ORIGINAL} {LINK}</blockquote>", True),
        (f"<blockquote>{ORIGINAL}</blockquote> {LINK}", False),
        (f'"{ORIGINAL}" True, see {LINK}', False),
        (f"<p>“{ORIGINAL}”</p><p>Times: {LINK}</p>", False),
        (f"<i>{ORIGINAL}</i> Times: {LINK}", False),
    ],
)
def test_a_quotation_answered_with_a_link_is_no_copy(client, reply, is_copy):
    client.post("/v1/comments", json={"content": ORIGINAL, "author_id": "ines"})

    assert is_taken_for_a_copy(client, content=reply, author_id="tom") == is_copy


@pytest.mark.parametrize(
    ("url", "is_shared"),
    [
        ("https://tiles.example/offer-{}", True),
        ("https://www.pinterest.com/tiles", True),
        ("https://www.pinterest.com/reader{}", False),
        ("https://sites.google.com/view/reader{}", False),
    ],
)
def test_members_of_one_platform_do_not_share_a_link(client, url, is_shared):
    found = [
        is_taken_for_a_copy(client, content="Lovely!", author_id=f"u{n}", author_url=url.format(n)) for n in range(4)
    ]

    assert found[-1] == is_shared
