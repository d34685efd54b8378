import time
import zipfile
from datetime import UTC, datetime
from importlib.metadata import version

import pytest
from hypothesis import given
from hypothesis import strategies as st

from chaffwall.classifiers.probability import likely_range
from chaffwall.console import charts
from chaffwall.services.access import sites
from chaffwall.services.graph import products
from chaffwall.services.learning import thresholds
from chaffwall.services.moderating import labels, submissions
from chaffwall.services.operations import leftovers
from chaffwall.services.reports import overview
from chaffwall.services.verdicts.site_state import SiteStates
from tests.app.console.visiting import SITE, html, submit
from tests.support import chaffwall, sqlite_only
from tests.system.stored_formats import contents

DAY = 86_400


def days_ago(days):
    return datetime.fromtimestamp(time.time() - days * DAY, UTC)


def test_the_overview_starts_with_advice_and_then_counts(admin, db, site):
    assert "Send a first comment" in admin.get(f"{SITE}/").text
    ages = (3, 3, 1, 40)
    submit(
        db, site, [{"content": f"Note {n}", "created_at": days_ago(age)} for n, age in enumerate(ages)], verdict="hold"
    )

    figures = [figure.text(separator=" ", strip=True).split() for figure in html(admin.get(SITE)).css(".figures > div")]
    assert " ".join(figures[0]) == "Waiting now 4 The first was posted 3 days ago"
    assert figures[1][1] == "3"
    assert [sum(period.verdicts) for period in overview.of_site(db, site, 7).periods] == [0, 0, 0, 2, 0, 1, 0]
    assert sum(sum(period.verdicts) for period in overview.of_site(db, site, 364).periods) == 4


@pytest.mark.parametrize(("count", "out_of"), [(0, 10), (3, 40), (7, 7)])
def test_the_interval_of_an_error_rate_matches_scipy(count, out_of):
    from scipy.stats import binomtest

    expected = binomtest(count, out_of).proportion_ci(method="wilson")
    assert likely_range(count, out_of) == pytest.approx(tuple(expected), abs=1e-4)


@given(st.lists(st.lists(st.integers(0, 10**7), min_size=1, max_size=3), min_size=1, max_size=60))
def test_columns_stay_inside_their_plot(stacks):
    plot = charts.columns(stacks)
    assert plot.top % 2 == 0 and max(map(sum, stacks)) <= plot.top <= 2 * max(1, *map(sum, stacks))
    assert all(0 <= column.x <= 100 - column.width and column.segments[-1].y >= 0 for column in plot.columns)


def test_a_products_rating_over_time(admin, db, site):
    review = {"target_id": "a/b", "context": "Kettle\nand more"}
    given = [(2, 9), (4, 5), (5, 5)]
    rows = submit(db, site, [{**review, "rating": stars, "created_at": days_ago(age)} for stars, age in given])
    labels.give(db, site, [rows[2].id], "spam", "test")

    assert [day.means[:2] for day in products.history(db, site, "a/b").values()] == [(2, 2), (3.67, 3)]
    assert html(admin.get(f"{SITE}/product", params={"id": "a/b"})).css_first("h1").text() == "Kettle"


def test_the_threshold_control_shows_what_each_rate_would_have_done(admin, db, site):
    rows = submit(db, site, ["Best online casino bonus at casino.example", "Thanks, step two fixed it.", "Nice one"])
    labels.give(db, site, [rows[0].id], "ham", "test")
    labels.give(db, site, [rows[1].id], "spam", "test")

    preview = thresholds.preview(db, site, SiteStates())
    [choice] = [choice for choice in preview.choices if choice.rate == preview.rate]
    assert (choice.held, choice.rejected) == tuple(sum(row.judged == v for row in rows) for v in ("hold", "spam"))
    assert (choice.ham_flagged, choice.spam_missed) == (1, 1)
    admin.post(f"{SITE}/models/threshold", data={"rate": "0.05"})
    assert sites.settings_of(db, site).false_alarm_rate == 0.05


@sqlite_only
def test_trying_a_text_stores_nothing(admin):
    answer = html(
        admin.post(f"{SITE}/try", data={"content": "Best online casino bonus", "rating": "", "author_id": ""})
    )
    assert {"bayes", "ngrams", "ensemble", "graph", "ddf", "account"} <= {n.text() for n in answer.css(".meters code")}
    assert "Nothing has arrived yet" in admin.get(SITE).text
    assert "rating" in admin.post(f"{SITE}/try", data={"rating": "9"}).text


@sqlite_only
def test_keys_lists_and_watch_only_mode_take_effect(admin):
    key = html(admin.post(f"{SITE}/settings/keys", data={"role": "submit"})).css_first(".secret").text()
    assert key not in admin.get(f"{SITE}/settings/keys").text

    def judge(content):
        return admin.post("/v1/comments", json={"content": content}, headers={"Authorization": f"Bearer {key}"})

    admin.post(f"{SITE}/settings/lists", data={"list": "block", "kind": "word", "value": "turnip"})
    assert judge("A fine turnip").json()["verdict"] == "spam"
    admin.post(f"{SITE}/settings", data={"watch_only": "true", "sample_percent": "0"})
    assert judge("Another turnip").json()["verdict"] == "ham"
    assert "Would be rejected" in admin.get(f"{SITE}/queue?folder=published&judged=spam").text

    admin.post(html(admin.get(f"{SITE}/settings/keys")).css_first("td form").attributes["action"])
    assert judge("Hello").status_code == 401
    assert "key.revoke" in admin.get(f"{SITE}/settings/audit").text


@sqlite_only
def test_webhooks_show_their_secret_once_and_log_their_messages(admin):
    form = {"url": "http://127.0.0.1:9/hook", "events": ["verdict.changed"]}  # no worker runs, so nothing is sent
    added = html(admin.post(f"{SITE}/settings/webhooks", data=form))
    ping, remove = (form.attributes["action"] for form in added.css("td form"))
    pinged = admin.post(ping).text
    assert "Pending" in pinged and added.css_first(".secret").text() not in pinged
    assert "No webhooks" in admin.post(remove).text


@sqlite_only
def test_a_previewed_file_is_kept_for_an_hour_and_then_nothing_of_it_stays(admin, db, settings, run_jobs, monkeypatch):
    file = {"file": ("old.csv", b"Says,label\nHello there,ham\nCheap pills,spam\n")}
    preview = admin.post("/console/upload?site=default", files=file).headers["location"]
    run_jobs()
    monkeypatch.setattr(leftovers, "GRACE_SECONDS", 0)
    leftovers.sweep(db, settings)
    assert "Cheap pills" in admin.get(preview).text
    assert "Both" in admin.post(preview, data={"step": "import", "fields": ["label", "label"]}).text

    monkeypatch.setattr(leftovers, "PREVIEW_SECONDS", 0)
    leftovers.sweep(db, settings)

    assert admin.get(preview).status_code == 404
    assert "Cheap pills" not in repr(contents(db))


@sqlite_only
def test_an_account_is_labelled_unless_someone_else_just_did(admin, db, site):
    submit(db, site, [{"content": "Hi", "author_id": "a/b?c"}])

    def label(value, since):
        return admin.post(f"{SITE}/account/label", params={"id": "a/b?c"}, data={"label": value, "since": since})

    assert "Marked as fake" in label("spam", 0).text
    assert label("ham", 0).status_code == 409
    assert "Fake account</button>" in label("undo", 1).text


@sqlite_only
def test_one_moderators_labels_are_withdrawn(admin, db, site):
    [row] = submit(db, site, ["Hello"])
    labels.give(db, site, [row.id], "spam", "user:bob")
    form = {"giver": "user:bob", "since": str(days_ago(1).date()), "until": ""}
    assert "Withdrew 1 label" in admin.post(f"{SITE}/models/revoke", data=form).text
    assert submissions.get(db, site, row.id).label is None


@sqlite_only
def test_the_console_offers_the_wordpress_plugin_that_the_command_writes(admin, tmp_path):
    page = html(admin.get(html(admin.get(SITE)).css_first("main a[href$=wordpress]").attributes["href"]))
    plugin = admin.get(page.css_first("a[download]").attributes["href"]).content

    chaffwall("wordpress-plugin", "--zip", tmp_path / "plugin.zip")

    assert (tmp_path / "plugin.zip").read_bytes() == plugin
    header = zipfile.ZipFile(tmp_path / "plugin.zip").read("chaffwall/chaffwall.php").decode()
    assert f"Version: {version('chaffwall')}\n" in header


def test_what_a_rule_decided_is_the_same_at_every_rate(db, site):
    labels.give_to_accounts(db, site, {"fake": "spam"}, "test")
    rules = ({"author_id": "fake"}, {"honeypot": "x"}, {"user_role": "editor"})
    submit(db, site, [{"content": "Thanks, step two fixed it.", **fields} for fields in rules])

    choices = thresholds.preview(db, site, SiteStates()).choices

    assert {(choice.held, choice.rejected) for choice in choices} == {(1, 1)}


@sqlite_only
def test_the_wait_for_review_labels_is_told_beside_the_signal_and_is_no_reason(admin, db, site):
    [row] = submit(db, site, [{"content": "The lid leaks.", "rating": 2, "target_id": "kettle"}], verdict="hold")

    queue, own = (html(admin.get(f"{SITE}/{page}")) for page in ("queue", f"submissions/{row.id}"))

    assert all("review models" not in page.css_first(".reasons").text() for page in (queue, own))
    assert "more labelled reviews" in own.css_first(".meters").text()
