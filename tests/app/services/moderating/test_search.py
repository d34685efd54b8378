from random import Random

import pytest
from hypothesis import given
from hypothesis import strategies as st
from sqlalchemy import select

from chaffwall.services.access import sites
from chaffwall.services.moderating import search, submissions
from chaffwall.services.operations import privacy
from chaffwall.store.access import sites as stored_sites
from chaffwall.store.submissions import Filter
from chaffwall.store.submissions import search as index
from chaffwall.store.submissions.terms import id_terms, query_terms, terms_of
from tests.app.console.visiting import submit
from tests.support import sqlite_only

EVERYTHING = Filter()


def index_all(db, site):
    while search.index_step(db, site.id):
        pass


def found(db, site, query, wanted=EVERYTHING, limit=100, **options):
    """Every page's ids."""
    ids, cursor = [], None
    while True:
        rows, cursor = search.page(db, site, wanted, query, cursor=cursor, limit=limit, **options)
        ids += [row.id for row in rows]
        if cursor is None:
            return ids


def postings(db):
    with db.read() as connection:
        return set(connection.execute(select(index.search_postings)))


@pytest.mark.parametrize(
    ("text", "query", "expected"),
    [
        ("Cheap <b>Casino</b> chips", "casino CHEAP", True),
        ("Cheap casino", "cheap loans", False),
        ("Casinos", "casino", False),
        ("Buy v.i.a.g.r.a", "viagra", True),
        ("Best cаsіnо", "casino", True),
        ("Un café noir", "cafe", True),
        ("Привет, Мир", "мир", True),
        ("我在北京大学读书", "北京", True),
        ("我在北京大学读书", "京北", False),
        ("我在北京大学读书", "读书 北京", True),
        ("สวัสดีครับทุกคน", "ครับ", True),
        ("यह किताब अच्छी है", "किताब", True),
        ('<a href="https://shop.example/x">here</a>', "shop.example", True),
        ("Jose here", "José", True),
        ("100% sure", '"sure" OR %', False),
    ],
)
def test_what_a_query_finds(text, query, expected):
    assert any(terms <= terms_of(text) for terms in query_terms(query)) == expected


def test_a_huge_text_without_spaces_is_found_by_its_last_words_without_a_term_for_each_pair():
    signs = [chr(0x4E00 + n) for n in range(1_000)]
    terms = terms_of("".join(Random(0).choices(signs, k=90_000)) + "赌场")
    assert len(terms) < 2 * len(signs)
    assert any(asked <= terms for asked in query_terms("赌场"))
    assert not any(asked <= terms for asked in query_terms("赌博"))


@given(st.lists(st.text(st.characters(categories=("L", "N")), min_size=1, max_size=12), min_size=1))
def test_each_word_of_a_text_finds_it(words):
    terms = terms_of(" ".join(words))
    assert all(asked[0] <= terms for word in words if (asked := query_terms(word)))


@given(st.text(), st.text(), st.text())
def test_the_index_has_the_terms_of_an_id_whatever_stands_beside_it(external_id, before, after):
    assert id_terms(external_id) <= terms_of(before, before, external_id, after)


def test_the_site_s_own_id_finds_just_its_submissions_indexed_or_not(db, site, monkeypatch):
    monkeypatch.setattr(search, "PATIENCE_SECONDS", -1)
    names = ["c-17", "C-17", "17", "17-c", "--", "评论一", "ann@example.org", "x" * 90]
    records = [{"external_id": name, "target_id": page, "content": "See c-17"} for page in "ab" for name in names]
    rows = submit(db, site, records)
    for _ in range(3):
        for name in [*names, "c"]:
            ids, wanted = [row.id for row in rows if row.external_id == name], Filter(external_id=name)
            assert [row.id for row in search.page(db, site, wanted, "", cursor=None, limit=9).items] == ids[::-1]
            assert found(db, site, "", wanted, limit=1, oldest_first=True) == ids
        search.index_step(db, site.id, rows=len(names))


def test_an_id_is_found_while_the_index_holds_another_release_s_terms(db, site, monkeypatch):
    [row] = submit(db, site, [{"external_id": "c-17", "content": "Hello"}])
    monkeypatch.setattr(index, "terms_of", lambda *fields: {"other"})
    index_all(db, site)
    with db.write(site.id) as connection:
        stored_sites.revise(connection, site.id, renewed_through=0)
    assert found(db, site, "", Filter(external_id="c-17")) == [row.id]


def test_results_are_complete_and_in_order_however_much_is_indexed(db, site, monkeypatch):
    for module in (index, search):
        monkeypatch.setattr(module, "BLOCK", 32)
    monkeypatch.setattr(search, "_FEW", 25)
    shop, rows = sites.create(db, "shop", "test"), []
    for start in (0, 30):
        records = [
            {"content": f"all two{n % 2} five{n % 5}", "target_id": f"t{n % 3}"} for n in range(start, start + 30)
        ]
        rows += submit(db, site, records, verdict="ham")
        submit(db, shop, ["all two0 five0"] * 20)
    index_all(db, shop)

    for _ in range(4):
        for query, every in (("all", 1), ("two0", 2), ("five0 two0", 10)):
            ids = [row.id for row in rows[::every]]
            assert found(db, site, query, limit=7) == found(db, site, query, Filter(folder="published")) == ids[::-1]
            assert found(db, site, query, limit=7, oldest_first=True) == ids
            assert found(db, site, query, Filter(target_id="t0"), 7) == [row.id for row in rows[:: 3 * every]][::-1]
        assert found(db, site, "absent") == found(db, site, "!!") == []
        search.index_step(db, site.id, rows=23)


@sqlite_only
def test_a_search_out_of_patience_goes_on_from_its_cursor(db, site, monkeypatch):
    rows = submit(db, site, ["needle", "hay", "needle", "hay", "hay"])
    search.index_step(db, site.id, rows=2)
    monkeypatch.setattr(search, "PATIENCE_SECONDS", -1)
    assert search.page(db, site, EVERYTHING, "needle", cursor=None, limit=9)[0] == []
    assert found(db, site, "needle") == [rows[2].id, rows[0].id]


def test_arrivals_write_nothing_to_the_index_until_the_chore_runs(db, site, settings):
    shop = sites.create(db, "shop", "test")
    submit(db, site, ["hello"])
    submit(db, shop, ["hello"])
    assert postings(db) == set()
    for _ in range(2):
        search.index_gently(db, settings)
    assert {posting.site_id for posting in postings(db)} == {site.id, shop.id}
    with db.read() as connection:
        assert index.sites_behind(connection) == {}


def test_the_chore_waits_for_a_surge_to_end(db, site, settings, monkeypatch):
    monkeypatch.setattr(search, "_ROWS_A_STEP", 3)
    monkeypatch.setattr(search, "_QUIET_AFTER_SECONDS", 600)
    submit(db, site, [f"word{n}" for n in range(5)])
    search.index_gently(db, settings)
    assert postings(db) == set()

    monkeypatch.setattr(search, "_QUIET_AFTER_SECONDS", 0)
    search.index_gently(db, settings)
    assert postings(db)


@pytest.mark.parametrize("block", [32, 8192])  # in the first, two places already make a bitmap
def test_a_deleted_submission_leaves_no_trace_in_the_index(db, site, monkeypatch, block):
    monkeypatch.setattr(index, "BLOCK", block)
    submit(db, site, ["shared words"])
    index_all(db, site)
    before = postings(db)
    [row] = submit(db, site, [{"content": "shared secret", "author_name": "Someone"}])
    index_all(db, site)
    assert postings(db) != before

    submissions.delete(db, site, row.id, "test")
    assert postings(db) == before


@pytest.mark.parametrize("meanwhile", ["deleted", "indexed"])
@sqlite_only
def test_a_step_that_was_overtaken_stores_nothing(db, site, monkeypatch, meanwhile):
    rows = submit(db, site, ["word", "word"])
    postings_of = index.postings_of

    def overtaken(texts):
        monkeypatch.setattr(index, "postings_of", postings_of)
        submissions.delete(db, site, rows[0].id, "test") if meanwhile == "deleted" else index_all(db, site)
        return postings_of(texts)

    monkeypatch.setattr(index, "postings_of", overtaken)
    index_all(db, site)
    assert [len(posting.places) // 2 for posting in postings(db)] == [1 if meanwhile == "deleted" else 2]


@sqlite_only
def test_a_step_of_indexing_is_bounded_by_the_length_of_its_texts(db, site):
    submit(db, site, [f"{n} " + "word " * 20 for n in range(70)])
    search.index_step(db, site.id, characters=4_100)
    with db.read() as connection:
        assert index.extent(connection, site.id) == (1, 40, 70)


def test_the_api_searches_too(client):
    for content in ("A red kettle", "A blue kettle"):
        client.post("/v1/comments", json={"content": content})
    assert [item["content"] for item in client.get("/v1/submissions?q=kettle+RED").json()["items"]] == ["A red kettle"]
    assert client.get("/v1/submissions", params={"q": "x" * 201}).status_code == 422


@pytest.mark.parametrize("blanked", [False, True])
def test_an_address_a_device_or_an_id_finds_exactly_its_submissions(db, site, settings, blanked):
    ann = {"author_email": "Ann@example.org", "ip": "2001:db8::5", "device_id": "d-77", "content": "Hello"}
    others = ({"content": "Ann likes example.org"}, {"content": "Write to ann@example.org"}, {"ip": "2001:db9::5"})
    hers, _, mention, _ = submit(db, site, [ann, *others])
    search.index_step(db, site.id)
    if blanked:
        privacy.blank_old_addresses(db, settings.model_copy(update={"address_days": 0}))

    def ids(query, **options):
        return [row.id for row in search.page(db, site, Filter(), query, cursor=None, limit=9, **options).items]

    assert ids(" ann@EXAMPLE.org") == ids("ann@example.org", oldest_first=True)[::-1] == [mention.id, hers.id]
    assert ids("2001:DB8:0::5") == ids("d-77") == ids(hers.id) == [hers.id]
    assert ids("2001:db8::6") == ([hers.id] if blanked else [])
