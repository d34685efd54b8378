import pytest
from sqlalchemy import event

from chaffwall.akismet import matching
from chaffwall.akismet.matching import Mention
from chaffwall.domain import Record
from chaffwall.services.moderating.labels import give
from tests.support import chaffwall, sqlite_only

AUTHOR = {"comment_author": "O'Neill & Co", "comment_author_email": "on@example.org", "user_ip": "198.51.100.4"}
PAGE = {"comment_post_ID": "5", "permalink": "https://blog.example/rye"}
TEXT = "The dough was too wet to shape, so I added a cup of flour."
SENT = {**AUTHOR, **PAGE, "comment_content": TEXT}


def labels(blog):
    return [row["label"] for row in blog.stored()]


def test_sanitised_feedback_finds_its_slashed_check_however_old(blog, monkeypatch):
    monkeypatch.setattr(matching, "_POSTINGS_COMPARED", 0)
    blog.check(
        **SENT
        | {
            "comment_author": r"O\'Neill & Co",
            "comment_author_url": "neill.example",
            "comment_content": r"It\'s 2 < 3 & <span>so</span>" + "\r\n" + r"<a href=\"https://a.example/?b&c\">on</a>",
            "akismet_comment_nonce": "passed",
            "POST_rating": "5",
        }
    )

    blog.submit(
        "spam",
        **SENT
        | {
            "comment_ID": "12",
            "comment_author": "O&#039;Neill &amp; Co",
            "comment_author_url": "http://neill.example",
            "comment_content": 'It\'s 2 &lt; 3 &amp; so\n<a href="https://a.example/?b&amp;c" rel="ugc">on</a>',
        },
    )

    assert [(row["kind"], row["label"]) for row in blog.stored()] == [("review", "spam")]


@sqlite_only
@pytest.mark.parametrize(
    "kept", [("comment_author_email",), ("comment_author", "permalink"), ("user_ip",), ("comment_post_ID",)]
)
def test_feedback_with_fewer_fields_finds_its_check(blog, kept):
    blog.check(**SENT)

    blog.submit("spam", comment_content=TEXT, **{name: SENT[name] for name in kept})

    assert labels(blog) == ["spam"]


@sqlite_only
@pytest.mark.parametrize(
    "other",
    [{"comment_author_email": "else@example.org"}, {"comment_post_ID": "6"}, {"comment_content": TEXT + " Twice."}],
)
def test_feedback_on_another_comment_leaves_this_one_alone(blog, other):
    blog.check(**SENT)

    blog.submit("spam", **SENT | other)

    assert labels(blog) == [None, "spam"]


@sqlite_only
def test_feedback_without_text_needs_the_author_to_find_a_rating(blog):
    blog.check(**PAGE, comment_author="Reader", POST_rating="5")

    blog.submit("spam", **PAGE, comment_author_email="else@example.org")
    assert labels(blog) == [None, "spam"]

    blog.submit("ham", **PAGE, comment_author="Reader", user_ip="198.51.100.4")
    assert labels(blog) == ["ham", "spam"]


def test_unseen_feedback_is_learned_repeats_count_once_and_the_newest_wins(blog):
    for _ in range(3):
        blog.submit("spam", **SENT)
    [row] = blog.stored()

    assert len(blog.client.get(f"/v1/submissions/{row['id']}/labels").json()["items"]) == 1
    assert blog.check(comment_author="Another", comment_content=TEXT).text == "true"

    blog.submit("ham", **SENT)

    assert blog.check(**SENT).text == "false"
    assert labels(blog) == ["ham", None]


@sqlite_only
def test_feedback_and_rechecks_find_an_imported_comment(blog, tmp_path):
    dump = tmp_path / "wp_comments.csv"
    dump.write_text(
        "comment_ID,comment_post_ID,comment_author,comment_author_email,comment_content,comment_approved\n"
        f'12,5,Reader,on@example.org,"{TEXT}",0\n13,5,Reader,on@example.org,Second thoughts,0\n'
    )
    chaffwall("import", dump)

    recheck = blog.check(**SENT, comment_ID="12", recheck_reason="recheck_queue")
    blog.submit("spam", **SENT, comment_ID="12")
    blog.submit("ham", **AUTHOR, permalink=PAGE["permalink"], comment_content="Second thoughts")

    assert blog.stored(recheck)["external_id"] == "12"
    assert labels(blog) == ["spam", "ham"]


@sqlite_only
def test_two_blogs_comments_with_one_number_stay_apart(blog):
    blog.submit("ham", **SENT, comment_ID="12")

    blog.submit("spam", **PAGE, comment_ID="12", comment_author="Bot", comment_content="Cheap pills")

    assert [(row["label"], row["superseded"]) for row in blog.stored()] == [("ham", False), ("spam", False)]


@sqlite_only
def test_a_guid_finds_the_check_but_only_on_its_own_site(blog, client):
    guid = blog.check(**SENT).headers["x-akismet-guid"]
    client.post("/v1/admin/sites", json={"name": "shop"})
    shop_key = client.post("/v1/admin/keys?site=shop", json={"role": "akismet"}).json()["key"]

    blog.submit("ham", **SENT, guid=guid, api_key=shop_key)
    assert labels(blog) == [None]

    blog.submit("spam", comment_content=TEXT, comment_author_email="changed@example.org", guid=guid)
    assert labels(blog) == ["spam"]


def test_a_recheck_uses_what_was_learned_since_and_stores_nothing_new(blog):
    assert blog.check(**SENT).text == "false"
    assert blog.check(**SENT, comment_ID="12", recheck_reason="recheck_queue").text == "false"
    blog.client.post("/v1/admin/lists", json={"action": "block", "kind": "word", "value": "dough"})

    assert blog.check(**SENT, comment_ID="12", recheck_reason="recheck_queue").text == "true"
    [row] = blog.stored()
    assert (row["judged"], row["verdict"] != "ham") == ("ham", True)


@sqlite_only
def test_a_recheck_keeps_the_honeypot_and_the_role_that_wordpress_no_longer_sends(blog):
    advert = SENT | {"comment_content": "Best online casino, free spins, join now https://spin.example/join"}
    blog.check(**SENT, POST_ak_hp_textarea="x")
    blog.check(**advert, user_role="administrator")

    assert [blog.check(**fields, recheck_reason="retry").text for fields in (SENT, advert)] == ["true", "false"]


@sqlite_only
def test_an_edit_replaces_the_text_that_it_resembles_and_takes_later_feedback(blog):
    edited = SENT | {"comment_content": TEXT.replace("a cup", "two cups")}
    blog.check(**SENT)
    blog.check(**SENT | {"comment_content": "Does it freeze well?"})

    blog.check(**edited, recheck_reason="edit")
    blog.submit("ham", **edited)

    assert [(row["version"], row["superseded"], row["label"]) for row in blog.stored()] == [
        (1, True, None),
        (1, False, None),
        (2, False, "ham"),
    ]


@sqlite_only
def test_ham_feedback_restores_a_removed_comment(blog, db, site):
    give(db, site, [blog.stored(blog.check(**SENT))["id"]], "remove", "test")
    assert blog.check(**SENT).text == "true"

    blog.submit("ham", **SENT)

    assert [row["folder"] for row in blog.stored()] == ["published"]


@sqlite_only
def test_the_search_for_an_earlier_check_neither_scans_nor_sorts(db, site):
    statements = []
    mention = Mention(Record(content=TEXT, author_email="on@example.org", target_id="5", external_id="12"))
    with db.read() as connection:
        event.listen(
            connection, "before_cursor_execute", lambda _, __, sql, values, *___: statements.append((sql, values))
        )
        matching.find(connection, site, mention, is_repeat=True)
        driver = connection.connection.dbapi_connection
        plans = [row[3] for sql, values in statements for row in driver.execute(f"EXPLAIN QUERY PLAN {sql}", values)]

    assert len(plans) == 3
    assert all(plan.startswith("SEARCH") for plan in plans), plans
    assert "account=?" in plans[0] and "target_id=?" in plans[1]


@pytest.mark.parametrize(("label", "listed"), [("spam", []), ("ham", ["ham"])])
def test_feedback_on_purged_spam_is_taken_and_only_a_correction_brings_it_back(blog, client, label, listed):
    blog.check(**SENT)
    blog.submit("spam", **SENT)
    client.post("/v1/admin/purge", json={"folder": "spam"}).raise_for_status()

    blog.submit(label, **SENT)

    assert [row["label"] for row in blog.stored()] == listed
    assert blog.check(**SENT).text == ("true" if label == "spam" else "false")
