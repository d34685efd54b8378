from datetime import UTC, datetime, timedelta

from chaffwall.services.learning.lessons import lessons_of_site
from chaffwall.services.operations import purging
from tests.support import chaffwall, sqlite_only

BLATANT = "Cheap casino bonus, visit http://casino{}.example now and win free money"
QUIET = "The lantern society meets again at the harbour, and a seat awaits you there"


def post(client, content, days_ago=0, **record):
    made = (datetime.now(UTC) - timedelta(days=days_ago)).isoformat()
    return client.post("/v1/comments", json={"content": content, "created_at": made, **record}).json()


def marked(client, content, **record):
    verdict = post(client, content, **record)
    return client.put(f"/v1/submissions/{verdict['id']}/label", json={"label": "spam"}).json()


def listed(client, **wanted):
    return [item["id"] for item in client.get("/v1/submissions", params=wanted).json()["items"]]


def purge(client, **more):
    return client.post("/v1/admin/purge", json={"folder": "spam", **more})


def test_the_folder_is_empty_everywhere_and_its_copies_are_still_known(client):
    kept, labelled = post(client, "Which glue?"), marked(client, QUIET, author_id="sam", external_id="1")
    rejected = post(client, BLATANT.format(1))

    assert purge(client).json() == {"purged": 2, "job": None}

    assert listed(client) == [kept["id"]]
    for wanted in (
        {"q": "lantern"},
        {"q": labelled["id"]},
        {"author_id": "sam"},
        {"label": "spam"},
        {"folder": "spam"},
    ):
        assert listed(client, **wanted) == []
    assert {client.get(f"/v1/submissions/{gone['id']}").status_code for gone in (labelled, rejected)} == {404}
    assert client.get("/v1/submissions?folder=purged").status_code == 422
    assert "lantern" not in client.get("/v1/admin/export").text
    assert "lantern" not in client.get("/v1/decisions").text
    assert post(client, QUIET, author_id="another")["verdict"] == "spam"
    assert post(client, QUIET, author_id="sam", external_id="1")["verdict"] == "spam"
    assert "Emptied the spam folder" in client.get("/v1/admin/audit").text


def test_a_purge_leaves_the_lessons_as_they_were(client, db, site):
    """With the activity that each review met, and the profile of an account that was marked as fake."""
    for n, label in enumerate(["ham", "spam", "spam", "ham"]):
        review = {"content": f"Stool {n}", "rating": 5, "target_id": "stool", "author_id": label, "profile": {"age": n}}
        verdict = client.post("/v1/reviews", json=review).json()
        client.put(f"/v1/submissions/{verdict['id']}/label", json={"label": label})
    client.put("/v1/accounts/spam/label", json={"label": "spam"}).raise_for_status()
    before = lessons_of_site(db, site, 0)

    assert purge(client).json()["purged"] == 2

    assert before.accounts
    assert lessons_of_site(db, site, 0) == before


def test_age_counts_from_when_it_was_written(client):
    young = [marked(client, BLATANT.format(days), days_ago=days)["id"] for days in (40, 29, 1)][1:]

    assert purge(client, older_than_days=30).json()["purged"] == 1
    assert listed(client, order="oldest") == young
    assert purge(client, older_than_days=30).json()["purged"] == 0


@sqlite_only
def test_only_an_admin_empties_and_only_what_is_unpublished(client):
    key = client.post("/v1/admin/keys", json={"role": "moderator"}).json()["key"]

    assert (
        client.post("/v1/admin/purge", json={"folder": "spam"}, headers={"Authorization": f"Bearer {key}"}).status_code
        == 403
    )
    assert [purge(client, **bad).status_code for bad in ({"folder": "published"}, {"older_than_days": -1})] == [
        422,
        422,
    ]


def test_a_job_does_the_rest_of_a_large_folder_and_spares_later_arrivals(client, db, site, run_jobs):
    for n in range(5):
        post(client, BLATANT.format(n))

    first = purging.purge(db, site, "spam", None, "user:ada", at_once=2)
    later = post(client, BLATANT.format(9))
    run_jobs()

    assert (first.purged, client.get(f"/v1/admin/jobs/{first.job.id}").json()["result"]) == (2, {"purged": 3})
    assert listed(client) == [later["id"]]
    assert "Purged 1 submission" in chaffwall("purge", "spam").stdout


@sqlite_only
def test_retention_is_off_until_it_is_set(client, db, settings):
    old, young = (post(client, BLATANT.format(days), days_ago=days)["id"] for days in (400, 3))
    purging.keep_retention(db, settings)
    assert listed(client) == [young, old]

    client.patch("/v1/admin/settings", json={"spam_days": 30})
    purging.keep_retention(db, settings)

    assert listed(client) == [young]


def test_erasing_an_author_removes_what_was_kept_to_learn_from(client):
    marked(client, QUIET, author_id="sam")
    purge(client)

    assert "lantern" in chaffwall("authors", "export", "--id", "sam").stdout
    assert "Submissions: 1" in chaffwall("authors", "erase", "--id", "sam").stdout
    assert post(client, QUIET)["verdict"] == "ham"


@sqlite_only
def test_undoing_the_label_of_a_purged_submission_unlearns_it_and_brings_nothing_back(client, db, settings):
    marked(client, QUIET, author_id="sam")
    purge(client)

    [decision] = client.get("/v1/decisions").json()["items"]
    assert client.delete(f"/v1/decisions/{decision['id']}").is_success
    purging.keep_retention(db, settings)

    assert listed(client) == []
    assert "lantern" not in chaffwall("authors", "export", "--id", "sam").stdout
    assert post(client, QUIET)["verdict"] == "ham"
