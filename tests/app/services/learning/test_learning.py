"""A site over time, through the API. Its texts are model-written or simulated."""

from dataclasses import asdict
from random import Random

import pytest

from benchmarks.moderated import Moderator, Site, replay
from chaffwall.classifiers.examples import written_examples
from chaffwall.services.learning import models
from chaffwall.services.operations import jobs
from tests.classifiers.comment_site import PITCH, TALK, comment
from tests.support import chaffwall, sqlite_only

BLOG = [
    {name: asdict(item)[name] for name in ("content", "author_name", "author_url", "context")}
    | {"label": "spam" if is_spam else "ham"}
    for item, is_spam, file in written_examples("unseen")
    if file == "recipe-blog"
]
HONEST, SPAM = ([record for record in BLOG if record["label"] == label] for label in ("ham", "spam"))

pytestmark = sqlite_only


@pytest.fixture
def blog(client, run_jobs):
    return Site(client, run_jobs)


def simulated(count, label, seed=0):
    chance = Random(seed)
    return [{"content": comment(chance, spam=label == "spam"), "label": label} for _ in range(count)]


def give(blog, records, key=None, label=None):
    """Returns the key's name among the labels."""
    headers, verdicts = {"Authorization": f"Bearer {key['key']}"} if key else {}, blog.submit(records)
    for given in ("spam", "ham"):
        ids = [v["id"] for v, record in zip(verdicts, records, strict=True) if (label or record["label"]) == given]
        if ids:
            blog.client.post("/v1/decisions", json={"ids": ids, "label": given}, headers=headers).raise_for_status()
    return key and f"key:{key['id']}"


def moderator(blog, name):
    return blog.client.post("/v1/admin/keys", json={"role": "moderator", "name": name}).json()


def schedule(blog, db, site):
    jobs.schedule(db, site, "retrain", 0, models.retraining_is_due)
    blog.run_jobs()
    return blog.client.get("/v1/admin/models").json()


@pytest.mark.parametrize("slips", [0, 0.05])
def test_light_moderation_halves_the_errors_and_forgets_nothing(blog, slips):
    stream = HONEST + SPAM[:40] + simulated(70, "spam")
    Random(0).shuffle(stream)
    caught = blog.flagged(SPAM[40:])
    with Site.new() as unmoderated:
        errors = sum(replay(unmoderated, stream, None)[150:])

    assert sum(replay(blog, stream, Moderator(Random(0), slips), every=75)[150:]) <= 0.5 * errors
    assert blog.flagged(SPAM[40:]) >= caught - 0.02
    assert len(blog.client.get("/v1/submissions?label=none&limit=1000").json()["items"]) > 150


def test_labels_of_one_class_teach_something(blog):
    blog.submit(HONEST[:60])
    give(blog, simulated(30, "spam"))

    assert blog.retrain()["promoted"]
    assert blog.flagged(simulated(50, "spam", seed=1)) > 0.9
    assert blog.flagged(HONEST[60:]) <= 0.03


def test_the_rate_is_kept_and_previewed_with_the_model_in_use(blog):
    """The classes overlap, so that the thresholds have work to do."""
    chance = Random(1)

    def drawn(count, label):
        weights = [1] * len(TALK.split()) + [1.5 if label == "spam" else 0.3] * len(PITCH.split())
        texts = (" ".join(chance.choices(f"{TALK} {PITCH}".split(), weights, k=16)) for _ in range(count))
        return [{"content": text, "label": label} for text in texts]

    give(blog, drawn(200, "spam") + drawn(700, "ham"))
    assert blog.retrain()["promoted"]
    preview, fresh = blog.client.get("/v1/admin/thresholds").json(), drawn(1_000, "ham")

    for choice in (choice for choice in preview["choices"] if choice["rate"] in (0.005, 0.02, 0.05)):
        blog.client.patch("/v1/admin/settings", json={"false_alarm_rate": choice["rate"]})
        flagged = blog.flagged(fresh)
        assert flagged <= 1.5 * choice["rate"] + 0.005
        assert choice["ham_flagged"] / preview["ham"] == pytest.approx(flagged, abs=0.025)
    assert flagged > 0.02


def test_withdrawn_labels_leave_the_model_and_the_starter_returns(blog, db, site):
    probe = simulated(30, "spam", seed=1)
    blog.submit(HONEST[:60])
    giver = give(blog, simulated(40, "spam"), moderator(blog, "careless"))
    blog.retrain()
    assert blog.flagged(probe) > 0.9

    blog.client.post("/v1/admin/labels/revoke", json={"actor": giver})

    assert schedule(blog, db, site)["model"] == "starter"
    assert blog.flagged(probe) < 0.2


def test_an_erased_authors_labels_leave_the_model_by_the_schedule(blog, db, site):
    blog.submit(HONEST[:60])
    give(blog, [record | {"author_id": "u-9"} for record in simulated(20, "spam")])
    in_use = blog.retrain()["model"]
    blog.client.post("/v1/admin/authors/export", json={"author_id": "u-9"})
    assert schedule(blog, db, site)["model"] == in_use != "starter"

    blog.client.post("/v1/admin/authors/erase", json={"author_id": "u-9"})

    assert schedule(blog, db, site)["model"] == "starter"
    assert len(schedule(blog, db, site)["items"]) == 2


def test_deleted_submissions_leave_the_model_by_the_schedule(blog, db, site):
    blog.submit(HONEST[:60])
    give(blog, simulated(20, "spam"))
    assert blog.retrain()["promoted"]

    for row in blog.client.get("/v1/submissions?label=spam").json()["items"]:
        blog.client.delete(f"/v1/submissions/{row['id']}")

    assert schedule(blog, db, site)["model"] == "starter"
    assert not db.ask(models.retraining_is_due, site)


def test_a_rollback_holds_until_it_is_lifted(blog, db, site):
    blog.submit(HONEST[:60])
    give(blog, simulated(20, "spam"))
    blog.retrain()
    blog.client.post("/v1/admin/models/rollback")
    give(blog, simulated(1, "spam", seed=1))

    held = schedule(blog, db, site)
    assert (held["model"], held["is_rolled_back"], len(held["items"])) == ("starter", True, 1)
    assert "A rollback holds" in chaffwall("models", "list").stdout

    blog.client.delete("/v1/admin/models/rollback")
    assert schedule(blog, db, site)["model"] != "starter"


def test_the_model_in_use_is_listed_after_any_number_of_refusals(blog):
    blog.submit(HONEST[:60])
    give(blog, simulated(20, "spam"))
    in_use = blog.retrain()["model"]
    give(blog, SPAM, label="ham")

    refusals = [blog.retrain() for _ in range(2)]

    assert {(result["promoted"], result["model"]) for result in refusals} == {(False, in_use)}
    assert "would let through" in refusals[0]["summary"]
    assert in_use in [item["id"] for item in blog.client.get("/v1/admin/models?limit=1").json()["items"]]


def test_a_careless_moderator_stands_out_and_is_withdrawn_in_one_step(blog):
    give(blog, simulated(120, "spam") + simulated(130, "ham", seed=1), moderator(blog, "careful"))
    chance, theirs = Random(0), simulated(60, "spam", seed=2) + simulated(70, "ham", seed=3)
    theirs = [record | {"label": chance.choice(["spam", "ham"])} for record in theirs]
    giver = give(blog, theirs, moderator(blog, "careless"))

    [warning] = blog.retrain()["warnings"]

    assert "careless" in warning
    first, second = blog.client.get("/v1/admin/labels/givers").json()["items"]
    assert (first["actor"], first["stands_out"], second["stands_out"]) == (giver, True, False)
    assert first["spam"] + first["ham"] == first["tried"] == 130
    assert giver in chaffwall("models", "givers", "--json").stdout

    blog.client.post("/v1/admin/labels/revoke", json={"actor": giver})
    assert [row["actor"] for row in blog.client.get("/v1/admin/labels/givers").json()["items"]] == [second["actor"]]
    assert giver not in blog.client.get("/v1/suspect-labels").text


def test_colleagues_who_differ_are_counted(blog):
    verdicts = blog.submit(HONEST[:3])
    for name, labels in (("ada", ["ham", "ham", "ham"]), ("bo", ["spam", "ham"])):
        headers = {"Authorization": f"Bearer {moderator(blog, name)['key']}"}
        for verdict, label in zip(verdicts, labels, strict=False):
            blog.client.put(f"/v1/submissions/{verdict['id']}/label", json={"label": label}, headers=headers)

    assert {(row["shared"], row["disputed"]) for row in blog.client.get("/v1/admin/labels/givers").json()["items"]} == {
        (2, 1)
    }
