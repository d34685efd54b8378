from datetime import UTC, datetime

import pytest

from tests.support import sqlite_only

SPAM = "Best online casino, free spins, join now https://spin.example/join"


@pytest.fixture
def busy(blog):
    """Two blogs on one key: one caught spam, one missed spam reported twice, and one ham."""
    blog.check(comment_content=SPAM)
    blog.check(comment_content="Which flour did you use?")
    blog.check(comment_content="Does it freeze well?", blog="https://Shop.example/news")
    for _ in range(2):
        blog.submit("spam", comment_content="Which flour did you use?")
    return blog


def test_usage_and_sites(busy, blog_with):
    def sites(**params):
        return busy.client.get("/1.2/key-sites", params={"api_key": busy.key, **params})

    month = f"{datetime.now(UTC):%Y-%m}"
    first = {"site": "blog.example", "api_calls": "2", "spam": "1", "ham": "1", "missed_spam": "1"}

    assert busy.post("/1.2/usage-limit").json() == {
        "limit": "none",
        "usage": 3,
        "percentage": "0.00",
        "throttled": False,
    }
    assert blog_with().post("/1.2/usage-limit").json()["usage"] == 0
    assert sites(limit=1).json() == {
        month: [first | {"false_positives": "0", "is_revoked": False}],
        **{"limit": 1, "offset": 0, "total": 2},
    }
    assert sites(format="csv", filter="shop").text.splitlines()[2:] == ["shop.example,1,0,1,0,0,false"]
    assert sites(month="2020-01").json()["2020-01"] == []
    assert [sites(**bad).text for bad in ({"month": "May"}, {"limit": "-1"}, {"order": "size"})] == ["invalid"] * 3


@sqlite_only
def test_wordpress_hears_of_no_spam_unless_our_plugin_blocks_the_frame(busy):
    wordpress = {"User-Agent": "WordPress/6.1 | Akismet/5.0.2"}
    stats = busy.post("/1.2/get-key-stats", **{"from": "6-months"}).json()

    assert (stats["spam"], stats["ham"], stats["missed_spam"], stats["accuracy"]) == (1, 2, 1, "66.67")
    assert busy.post("/1.1/get-stats", wordpress | {"X-Chaffwall-Plugin": "1"}).json() == stats
    withheld = busy.post("/1.1/get-stats", wordpress).json()
    assert (withheld["spam"], len(withheld["breakdown"])) == (0, 1)


@sqlite_only
def test_the_calls_that_wordpress_makes_around_a_key(blog):
    subscription = blog.post("/1.1/get-subscription").json()

    assert (subscription["status"], len(subscription), subscription["account_id"] > 0) == ("active", 6, True)
    assert blog.client.get("/1.1/test").content == b"connected"
    assert blog.key not in blog.post("/1.1/token").text
    assert blog.post("/1.1/deactivate").content == b"deactivated"
    assert blog.post("/1.1/verify-key").content == b"valid"
