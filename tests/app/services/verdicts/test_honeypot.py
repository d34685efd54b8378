"""What autofill can put in a honeypot rejects nobody, with or without the form script."""

from tests.support import sqlite_only

pytestmark = sqlite_only

AUTOFILLED = (
    *("+44 113 496 0123", "(555) 010-0199", "01134960123", "LS1 4AP", "90210", "12 main street", "1984-05-17"),
    *("ann.work@example.org", "ann84", "Miller & Sons Ltd", "Baker street", "van der Berg", "Rio de Janeiro", "GB"),
    *("Москва", "東京都", "القاهرة", "Flat 2\nMill Lane"),
)
ROBOTS = ("x", "buy cheap pills", "seo.example", "Best SEO https://seo.example", "www.pills.example", "Buy 1 " * 50)


def verdict(client, honeypot, **fields):
    record = {"content": "Which flour is best?", "honeypot": honeypot, **fields}
    return client.post("/v1/comments?dry_run=true", json=record).json()["verdict"]


def test_a_personal_detail_holds_and_anything_else_rejects(client):
    assert [filled for filled in AUTOFILLED if verdict(client, filled) != "hold"] == []
    assert [filled for filled in ROBOTS if verdict(client, filled) != "spam"] == []


def test_a_password_managers_user_name_only_raises_the_score(client):
    assert (
        verdict(client, "annb", author_email="AnnB@example.org") == verdict(client, "annb", author_id="annb") == "ham"
    )


def test_a_reader_who_goes_back_and_sends_the_form_again_is_held(client):
    token = client.post("/form-token?age=60").json()["typed"]
    client.post("/v1/comments", json={"content": "Which tin?", "form_token": token})

    assert verdict(client, "0113 496 0123", form_token=token) == "hold"
    assert verdict(client, "buy cheap pills", form_token=token) == "spam"
