from hypothesis import given
from hypothesis import strategies as st

from chaffwall.console.marking import marked
from chaffwall.services.moderating import labels, submissions
from tests.app.console.visiting import SITE, copies, entries, html, submit
from tests.support import sqlite_only


def decide(web, action, seen):
    return web.post(f"{SITE}/decide", json={"action": action, "entries": seen}).json()


def labels_of(db, site, rows):
    return [submissions.get(db, site, row.id).label for row in rows]


def test_deciding_and_undoing(admin, db, site):
    rows = submit(db, site, ["one", "two", "three"], verdict="hold")
    seen = entries(admin.get(f"{SITE}/queue"))

    answer = decide(admin, "spam", seen[:2])
    assert (answer["waiting"], labels_of(db, site, rows)) == (1, [None, "spam", "spam"])
    assert labels.log_of(db, site, rows[1].id)[0].actor == "user:ada"

    assert admin.post(f"{SITE}/undo", json={"decision": answer["decision"], "entries": []}).json()["waiting"] == 3


def test_a_decision_on_a_stale_page_leaves_the_other_moderators_alone(admin, db, site):
    rows = submit(db, site, ["one", "two", "three"], verdict="hold")
    seen = entries(admin.get(f"{SITE}/queue"))
    labels.give(db, site, [rows[0].id], "ham", "user:bob")
    labels.give(db, site, [rows[1].id], "remove", "user:bob")

    answer = decide(admin, "spam", seen)
    assert labels_of(db, site, rows) == ["ham", None, "spam"]
    assert "bob has marked it as not spam" in answer["now"][rows[0].id]["overtaken"]
    assert "removed" in answer["now"][rows[1].id]["overtaken"]

    decide(admin, "spam", [{"id": rows[0].id, "state": answer["now"][rows[0].id]["state"]}])
    assert labels_of(db, site, rows)[0] == "spam"


@sqlite_only
def test_a_text_edited_since_it_was_shown_is_not_approved(admin, db, site):
    [first] = submit(db, site, [{"content": "Fine", "external_id": "1"}], verdict="hold")
    seen = entries(admin.get(f"{SITE}/queue"))
    [edit] = submit(db, site, [{"content": "Buy pills", "external_id": "1"}], verdict="hold")
    assert "edited" in decide(admin, "ham", seen)["now"][first.id]["overtaken"]
    assert labels_of(db, site, [first, edit]) == [None, None]


def test_a_campaign_is_one_row_whose_decision_covers_the_undecided_copies_that_were_there(admin, db, site):
    other = submit(db, site, ["Something else"], verdict="hold")
    rows = submit(db, site, copies(60), verdict="hold")
    labels.give(db, site, [rows[3].id], "ham", "user:bob")
    page = admin.get(f"{SITE}/queue")
    late = submit(db, site, copies(1, start=60), verdict="hold")

    assert "Campaign of 59 copies" in page.text
    assert [entry["id"] for entry in entries(page)] == [rows[-1].id, other[0].id]
    decide(admin, "spam", entries(page)[:1])
    assert labels_of(db, site, rows + late + other) == ["spam"] * 3 + ["ham"] + ["spam"] * 56 + [None, None]


@sqlite_only
def test_removing_teaches_nothing_and_can_be_taken_back(admin, db, site):
    rows = submit(db, site, ["Rude"], verdict="ham")
    decide(admin, "remove", entries(admin.get(f"{SITE}/queue?folder=published")))
    assert labels_of(db, site, rows) == [None]
    decide(admin, "restore", entries(admin.get(f"{SITE}/queue?folder=removed")))
    assert submissions.get(db, site, rows[0].id).folder == "published"


def test_filters_and_pages(admin, db, site):
    comments = submit(db, site, [{"content": f"note {n}", "target_id": "a/b c"} for n in range(30)], verdict="ham")
    [review] = submit(db, site, [{"content": "note", "rating": 2, "author_id": "r?1"}], verdict="spam")

    def ids(**query):
        return [entry["id"] for entry in entries(admin.get(f"{SITE}/queue", params={"folder": "all", **query}))]

    assert ids(kind="review") == ids(account="r?1") == ids(folder="spam", q="NOTE", label="none") == [review.id]
    assert ids(label="spam") == ids(folder="published", kind="review") == []
    assert ids(order="oldest", kind="", q="")[0] == comments[0].id
    first = admin.get(f"{SITE}/queue", params={"folder": "all", "target": "a/b c"})
    second = admin.get(html(first).css_first(".more a").attributes["href"])
    assert [entry["id"] for entry in entries(first) + entries(second)] == [row.id for row in reversed(comments)]


@sqlite_only
def test_an_entry_shows_its_words_links_page_and_authors_record(admin, db, site):
    labels.give(db, site, [submit(db, site, [{"content": "Earlier", "author_id": "eve"}])[0].id], "spam", "test")
    content = 'Best online casino <a href="https://hidden.example/x">bonus</a>'
    submit(db, site, [{"content": content, "author_id": "eve", "target_id": "1", "context": "On soup"}], verdict="hold")
    entry = html(admin.get(f"{SITE}/queue")).css_first(".entry")

    assert "casino" in [mark.text() for mark in entry.css("mark")]
    assert all(part in entry.text() for part in ("https://hidden.example/x", "On soup", "1 spam, 0 approved"))
    assert entry.css(".reasons li")
    assert all(link.attributes["href"].startswith("/console/") for link in entry.css("a"))


@sqlite_only
def test_no_word_is_marked_in_a_text_with_nothing_suspect(admin, db, site):
    submit(db, site, ["The bike pump arrived in 7 days. The delivery is just right."], verdict="hold")
    entry = html(admin.get(f"{SITE}/queue")).css_first(".entry")

    assert "Nothing in it suggests spam" in entry.text()
    assert entry.css("mark") == []


@sqlite_only
def test_neither_padding_nor_markup_hides_anything_from_a_moderator(admin, db, site):
    texts = ["word " * 400 + "the end", "Hello" + "\n" * 3000 + "pills", 'Hi<img src="https://t.example/p.gif">']
    long, *_ = submit(db, site, texts, verdict="hold")
    page = admin.get(f"{SITE}/queue")
    assert all(part in page.text for part in ("Read the other 507 characters", "pills", "https://t.example/p.gif"))
    assert "the end" in html(admin.get(f"{SITE}/submissions/{long.id}")).css_first(".text").text()


def test_only_whole_words_are_marked_except_in_scripts_without_spaces():
    assert marked("bet better bet!", {"bet": 2}) == [("bet", True), (" better ", False), ("bet", True), ("!", False)]
    assert marked("来赌场玩吧", {"赌场": 2, "场玩": 2, "玩吧": -2}) == [
        ("来", False),
        ("赌场", True),
        ("玩", True),
        ("吧", False),
    ]


@given(st.text("abc <赌场"), st.dictionaries(st.text("abc<赌场", min_size=1, max_size=4), st.floats(-3, 3)))
def test_marking_keeps_the_text(text, telling):
    assert "".join(piece for piece, _ in marked(text, telling)) == text
