"""`evaluate` and `poison` on simulated files."""

import json

import pytest
from typer.testing import CliRunner

from chaffwall.cli.labelled_rows import labelled_rows
from chaffwall.cli.main import cli
from chaffwall.domain import FileRecord
from chaffwall.errors import Refusal
from tests.classifiers.simulated import accounts, reviews


def label(is_spam):
    return "spam" if is_spam else "ham"


def account_rows(count, **options):
    pairs = enumerate(zip(*accounts(count, **options), strict=True))
    return [{"author_id": f"a{n}", "profile": profile, "label": label(fake)} for n, (profile, fake) in pairs]


def review_rows(count, **options):
    return [
        {"content": item.content, "rating": item.rating, "target_id": f"p{n % 2}", "label": label(fake)}
        for n, (item, fake) in enumerate(zip(*reviews(count, **options), strict=True))
    ]


def comment_rows(count):
    texts = ["Step {} failed until I cleared the cache", "Win {} dollars at our casino, click here"]
    return [
        {"content": texts[n % 2].format(n), "target_id": f"p{n // 2 % 2}", "label": label(n % 2)} for n in range(count)
    ]


@pytest.fixture
def run(tmp_path):
    def run(command, rows, *options, jobs=1):
        path = tmp_path / "rows.jsonl"
        path.write_text("".join(json.dumps(row) + "\n" for row in rows))
        result = CliRunner().invoke(cli, [command, str(path), f"--jobs={jobs}", *options], catch_exceptions=False)
        assert result.exit_code == 0, result.output
        return json.loads(result.stdout) if "--json" in options else result.stdout

    return run


def test_a_mixed_file_gives_the_same_report_for_any_number_of_jobs(run):
    rows = review_rows(160, spam_stars=(1,)) + comment_rows(40) + account_rows(60)
    report = run("evaluate", rows, "--split=target", "--json")
    assert report == run("evaluate", rows, "--split=target", "--json", jobs=2)
    detectors = report["detectors"]
    assert {"bayes", "ngrams", "ensemble", "verdict"} <= set(detectors)
    assert {"accuracy", "precision", "recall", "f1", "auc"} <= set(detectors["verdict"])
    assert (detectors["verdict"]["judged"], detectors["ensemble"]["judged"]) == (200, 160)
    assert detectors["verdict"]["accuracy"] > report["baseline"]["accuracy"] + 0.1
    assert set(report["by_kind"]) == {"comment", "review"}
    assert sum(star["ham"] + star["spam"] for star in report["by_rating"]) == 160
    assert "lean against low ratings" in report["warnings"][0]
    assert "accounts were not evaluated" in report["warnings"][1]


def test_accounts_alone_report_account_and_verdict_with_the_baseline(run):
    rows = [row | {"created_at": f"{2000 + n % 10}-01-01"} for n, row in enumerate(account_rows(150))]
    lines = [line.split() for line in run("evaluate", rows, "--split=time").splitlines()]
    accuracy = {line[0]: float(line[-8]) for line in lines if line[:1] in (["account"], ["verdict"], ["majority"])}
    assert accuracy["account"] == accuracy["verdict"] > max(0.9, accuracy["majority"])


def test_a_poisoned_file_is_screened_and_the_report_says_so(run):
    rows = [row | {"created_at": f"{2000 + n % 10}-01-01"} for n, row in enumerate(account_rows(600))]
    for row in rows[:250]:
        if row["created_at"] < "2008":
            row["label"] = "ham"
    report = run("evaluate", rows, "--split=time", "--json")
    assert report["set_aside"] == pytest.approx(0.1, abs=0.03) and "probably flipped" in report["warnings"][0]
    assert report["detectors"]["account"]["accuracy"] > 0.96


@pytest.mark.parametrize(
    ("rows", "option", "cause"),
    [
        ([{"content": "Nice"}] * 30, "--split=folds", "No row has a label"),
        (comment_rows(40)[::2], "--split=folds", "Every labelled row is ham"),
        (comment_rows(6), "--split=folds", "3 spam and 3 ham"),
        (comment_rows(10), "--split=folds", "besides those held out"),
        (account_rows(18, fake_share=0.5), "--split=folds", "Too few labelled accounts"),
        (comment_rows(40), "--split=author", "no author_id"),
        ([row | {"target_id": "one"} for row in comment_rows(40)], "--split=target", "only one target_id"),
        (comment_rows(40), "--split=time", "have no created_at"),
        (comment_rows(40), "--compare=ensemble", "No labelled row is a review"),
        (review_rows(30), "--compare=ensemble", "Too few labelled reviews"),
        (account_rows(60), "--compare=slides", "all accounts"),
    ],
)
def test_a_file_that_cannot_be_measured_is_refused_with_the_cause(run, rows, option, cause):
    with pytest.raises(Refusal, match=cause):
        run("evaluate", rows, option)


def test_the_ensemble_papers_comparison(run):
    selectors = run("evaluate", review_rows(160), "--compare=ensemble", "--split=target", "--json")["selectors"]
    assert list(selectors) == ["all", "chi-square", "anova", "information-gain"]
    for models in selectors.values():
        assert len(models) == 7 and min(model["auc"] for model in models.values()) > 0.75


def test_the_slides_comparison(run):
    table = run("evaluate", comment_rows(40), "--compare=slides")
    assert "ham counted twice" in table and "majority class" in table


def test_unlabelled_reviews_are_history_and_an_account_lends_its_profile():
    rows = [
        {"rating": 5, "author_id": "a", "created_at": "2024-02-01", "label": "ham"},
        {"rating": 4, "author_id": "a", "created_at": "2024-01-01"},
        {"author_id": "a", "profile": {"fans": 2}},
        {"author_id": "a", "label": "spam"},
    ]
    submissions, people = labelled_rows(FileRecord(**row) for row in rows)
    (review,) = submissions.items
    assert (review.account_activity.reviews, review.profile) == (1, {"fans": 2})
    assert (people.items[0].profile, people.is_spam.tolist()) == ({"fans": 2}, [True])


def test_poison_shows_that_screening_recovers_what_relabelling_costs(run):
    report = run("poison", account_rows(800), "--percent=13", "--folds=2", "--no-frames", "--json")
    relabel = report["static"]["relabel"]
    assert relabel["share"] == report["static"]["craft"]["share"] == pytest.approx(0.13)
    assert relabel["poisoned"] < relabel["clean"] - 0.05
    assert relabel["defended"] > relabel["clean"] - 0.02


def test_poison_on_text_has_twelve_frames_and_marks_those_too_small_to_train(run):
    report = run("poison", comment_rows(60), "--folds=2", "--forget", "--json")
    assert report["of"] == "submissions" and report["static"]["relabel"]["clean"] > 0.9
    assert [frame["clean"] for frame in report["frames"]["craft"]] == [None] * 12
