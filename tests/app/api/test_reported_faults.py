"""Faults that users reported in similar tools. Those of Akismet's protocol and of imports are tested there."""

import json
from pathlib import Path

import pytest

from tests.support import sqlite_only

LINES = Path(__file__).with_name("reported-faults.jsonl").read_text().splitlines()
CASES = {case["id"]: case for case in map(json.loads, LINES)}
PASSES = {"ham": {"ham"}, "spam": {"hold", "spam"}}
ROUTES = {"signup": "signups", "contact-form": "messages"}

pytestmark = sqlite_only


def post(client, record):
    route = ROUTES.get(record.get("type"), "reviews" if "rating" in record else "comments")
    return client.post(f"/v1/{route}", json=record).json()


def play(client, run_jobs, steps):
    for step in steps:
        for n in range(1, step.get("repeat", 1) + 1):
            match step["action"]:
                case "retrain":
                    client.post("/v1/admin/retrain")
                    run_jobs()
                case "delete_spam":
                    assert client.post("/v1/admin/purge", json={"folder": "spam"}).json()["purged"]
                case "block":
                    entry = {"action": "block", "kind": step["list"], "value": step["value"]}
                    assert client.post("/v1/admin/lists", json=entry).is_success
                case action:
                    verdict = post(client, {name: str(value).replace("{n}", str(n)) for name, value in step.items()})
                    if action != "check":
                        client.put(
                            f"/v1/submissions/{verdict['id']}/label", json={"label": action.removeprefix("mark_")}
                        )


@pytest.mark.parametrize("name", [name for name, case in CASES.items() if case["expect"] in PASSES])
def test_the_verdict_is_right(client, run_jobs, name):
    case = CASES[name]
    play(client, run_jobs, case.get("given", ()))

    assert post(client, case["input"])["verdict"] in PASSES[case["expect"]], case["kind"]
    if control := case.get("control"):
        assert post(client, control)["verdict"] in PASSES[control.get("expect", "ham")]


def test_a_honeypot_that_the_browser_filled_in_rejects_nobody(client):
    assert post(client, CASES["B48"]["input"])["verdict"] != "spam"
    assert post(client, CASES["B48"]["control"])["verdict"] == "spam"


def test_a_double_click_is_stored_once(client):
    first, second = (post(client, CASES["B23"]["input"]) for _ in range(2))

    assert first == second
    assert [item["verdict"] for item in client.get("/v1/submissions").json()["items"]] == ["ham"]


@pytest.mark.parametrize("name", ["B24", "B24b"])
def test_a_bland_text_repeated_across_pages_is_one_campaign(client, run_jobs, name):
    play(client, run_jobs, CASES[name]["given"])

    verdict = post(client, CASES[name]["input"])

    assert verdict["verdict"] != "ham"
    assert "copies" in {reason["signal"] for reason in verdict["reasons"]}
    campaign = client.get(f"/v1/submissions/{verdict['id']}").json()["campaign"]
    assert len(client.get("/v1/submissions", params={"campaign": campaign}).json()["items"]) == 7


def test_text_with_nul_characters_is_ham_and_whole(client):
    verdict = post(client, CASES["B26"]["input"])

    assert verdict["verdict"] == "ham"
    assert client.get(f"/v1/submissions/{verdict['id']}").json()["content"].endswith("tighten the left bolt first.")


def test_a_very_long_spam_has_a_finite_score(client):
    record = CASES["B27"]["input"]

    verdict = post(client, {**record, "content": record["content"] * record["content_repeat"]})

    assert (verdict["verdict"], 0.5 < verdict["score"] <= 1) == ("spam", True)
