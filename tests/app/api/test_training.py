import random

from chaffwall.classifiers.reviews.ensemble import MIN_LABELS, labels_needed
from tests.support import chaffwall, sqlite_only


def profile(rng, fake):
    if fake:
        return {"followers": rng.randrange(20), "following": rng.randrange(1500, 5000), "updates": rng.randrange(3)}
    return {
        "followers": rng.randrange(100, 900),
        "following": rng.randrange(50, 700),
        "updates": rng.randrange(10, 400),
    }


def retrain(client, run_jobs):
    job = client.post("/v1/admin/retrain").json()
    run_jobs()
    return client.get(f"/v1/admin/jobs/{job['id']}").json()


def test_without_labels_the_model_is_kept_and_the_result_says_why(client, run_jobs):
    client.post("/v1/comments", json={"content": "Which glue?"})

    job = retrain(client, run_jobs)

    assert (job["state"], job["result"]["promoted"], job["result"]["model"]) == ("done", False, "starter")
    assert "no labels" in job["result"]["summary"]
    assert "no labels" in chaffwall("train").stdout
    assert client.post("/v1/admin/models/rollback").status_code == 409


def test_a_waiting_retraining_is_not_queued_twice(client):
    assert client.post("/v1/admin/retrain").json()["id"] == client.post("/v1/admin/retrain").json()["id"]


def test_account_labels_alone_train_a_risk_that_feeds_verdicts(client, run_jobs):
    rng = random.Random(0)
    for n in range(60):
        client.put(f"/v1/accounts/shop/{n}", json={"profile": profile(rng, n % 3 == 0)})
        client.put(f"/v1/accounts/shop/{n}/label", json={"label": "spam" if n % 3 == 0 else "ham"})

    assert retrain(client, run_jobs)["result"]["promoted"]

    fake = client.put("/v1/accounts/bot", json={"profile": profile(rng, True)}).json()
    real = client.put("/v1/accounts/person", json={"profile": profile(rng, False)}).json()
    assert real["risk"] < 0.5 < fake["risk"] == client.get("/v1/accounts/bot").json()["risk"]
    assert fake["reasons"]
    verdict = client.post("/v1/comments", json={"content": "Which glue?", "author_id": "bot"}).json()
    assert verdict["signals"]["account"] == fake["risk"]
    assert client.get("/v1/accounts/nobody").status_code == 404


@sqlite_only
def test_the_ensemble_says_what_it_needs_and_then_starts(client, run_jobs):
    def probe():
        return client.post("/v1/reviews?dry_run=true", json={"content": "It boils fast.", "rating": 4}).json()

    assert probe()["signals"]["ensemble"] is None
    waiting = [probe()["reasons"][-1]["text"]]
    rng, words = (
        random.Random(0),
        ["lid", "handle", "spout", "cord", "base", "filter", "switch", "scale", "steam", "noise"],
    )
    for label, text in (
        ("spam", "BEST {} EVER!!! AMAZING {} {}!!!"),
        ("ham", "The {} is fine, but my {} broke the {}."),
    ):
        items = [
            {"content": text.format(*rng.sample(words, 3)), "rating": 5, "author_id": f"{label}{n}"} for n in range(40)
        ]
        results = client.post("/v1/submissions/batch", json={"items": items}).json()["results"]
        client.post("/v1/decisions", json={"ids": [result["id"] for result in results], "label": label})
        waiting.append(probe()["reasons"][-1]["text"])

    assert f"after {MIN_LABELS} more" in waiting[0]
    assert f"after {labels_needed(40, 0)} more" in waiting[1]
    assert "enough labels" in waiting[2]
    assert retrain(client, run_jobs)["result"]["promoted"]
    assert probe()["signals"]["ensemble"] is not None


@sqlite_only
def test_the_owner_is_told_when_labels_lean_against_low_ratings(client):
    for rating, label in ((1, "spam"), (5, "ham")):
        results = client.post("/v1/submissions/batch", json={"items": [{"rating": rating}] * 15}).json()["results"]
        client.post("/v1/decisions", json={"ids": [result["id"] for result in results], "label": label})

    stats = client.get("/v1/stats").json()

    assert "low ratings" in stats["warnings"][0]
    assert stats["flagged_by_star"]["1"] == {"count": 0, "out_of": 15, "rate": 0}


@sqlite_only
def test_an_account_label_teaches_the_profile_that_came_with_a_comment(client, run_jobs):
    client.post("/v1/comments", json={"content": "Which glue?", "author_id": "bot", "profile": {"followers": 0}})
    for name in ("bot", "without-a-profile"):
        client.put(f"/v1/accounts/{name}/label", json={"label": "spam"})

    assert retrain(client, run_jobs)["result"]["labels"]["accounts"] == 1
