"""Two moderators, a site, files and scans act in any order. A simple model says how everything should then stand."""

import json
import os
import random
from collections import Counter
from dataclasses import dataclass, field
from itertools import count

import pytest
from hypothesis import HealthCheck
from hypothesis import settings as hypothesis_settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    initialize,
    invariant,
    precondition,
    rule,
    run_state_machine_as_test,
)

from chaffwall.domain import Record
from chaffwall.files.options import FileOptions
from chaffwall.services.access import sites
from chaffwall.services.decisions import campaigns, making
from chaffwall.services.graph import rings, scan_job
from chaffwall.services.moderating import labels
from chaffwall.services.operations.jobs import Work
from chaffwall.services.reports import stats
from chaffwall.services.transfer.imports import import_files
from chaffwall.services.verdicts.pipeline import Offer, Pipeline
from chaffwall.store import accounts, submissions
from chaffwall.store.row import folder_of
from tests.app.console.visiting import CAMPAIGN
from tests.shop import honest_shop, records, slow_ring

MODERATORS = st.sampled_from(["user:ada", "user:bob"])
LABELS = st.sampled_from(["spam", "ham"])
PLACES = st.integers(0, 40)
TEXTS = ("Which flour is best?", "Does it keep?", "Best online casino, join now https://spin.example/join")
SHOP = records(honest_shop(120, 60, 40)) + records(slow_ring(6), "ring")
SITE_NUMBERS = count()
RUNS = hypothesis_settings(
    max_examples=int(os.environ.get("CHAFFWALL_TEST_EXAMPLES", "12")),
    stateful_step_count=40,
    suppress_health_check=list(HealthCheck),
)


@dataclass(eq=False)
class Made:
    """A decision in the model."""

    id: str
    actor: str
    labels: dict = field(default_factory=dict)
    removals: dict = field(default_factory=dict)
    withdraws: set = field(default_factory=set)  # pairs of a decision and a submission
    added: set = field(default_factory=set)
    is_undone: bool = False


class Moderation(RuleBasedStateMachine):
    def __init__(self, db, server_settings, folder):
        super().__init__()
        self.db, self.folder, self.seen = db, folder, Counter()
        self.site = sites.create(db, f"site-{next(SITE_NUMBERS)}", "test")
        self.pipeline, self.work = Pipeline(db), Work(db, server_settings, self.site, "owner")
        self.made, self.sent, self.serial, self.ring = [], set(), count(), None
        self.group_of, self.gone = {}, set()
        self.undecided = {}  # the folder of each submission before any decision on it

    def rows(self):
        return {row.id: row for row in submissions.stream(self.db, self.site.id, submissions.Filter())}

    def send(self, *fields):
        [outcomes] = self.pipeline.judge([Offer(self.site, [Record(**each) for each in fields])])
        self.sent |= {row.id for status, row in outcomes if status != "retry"}
        self.undecided |= {row.id: row.folder for status, row in outcomes if status != "retry"}
        return outcomes

    def pick(self, place):
        """Mostly a comment, sometimes one of the ring's reviews."""
        rows = [row for row in self.rows().values() if row.kind == "comment" or row.external_id in ("ring0", "ring1")]
        return rows[place % len(rows)]

    def live(self, row):
        return max((other for other in self.rows().values() if other.identity == row.identity), key=lambda r: r.version)

    # The model.

    def standing(self):
        return [made for made in self.made if not made.is_undone]

    def givers(self, id_):
        withdrawn = {pair for made in self.standing() for pair in made.withdraws}
        return [made for made in self.standing() if id_ in made.labels and (made, id_) not in withdrawn]

    def expected(self):
        """Each submission's label and removal: the last word of the decisions that stand."""
        covered = {
            id_ for m in self.standing() for id_ in (*m.added, *m.labels, *m.removals, *(i for _, i in m.withdraws))
        }
        imported = {id_ for made in self.made for id_ in made.added}
        self.gone |= imported - covered
        return {
            id_: (
                next((made.labels[id_] for made in reversed(self.givers(id_))), None),
                next((made.removals[id_] for made in reversed(self.standing()) if id_ in made.removals), False),
            )
            for id_ in (self.sent | imported) - self.gone
        }

    def record(self, decided, actor, **what):
        """Also checks the counts that were reported."""
        before = self.expected()
        if decided.id and all(made.id != decided.id for made in self.made):
            self.made.append(Made(decided.id, actor, **what))
            assert decided.covered == len(what.get("withdraws") or {*what.get("labels", ()), *what.get("removals", ())})
        else:
            assert decided.covered == 0
            assert all(before[id_][0] == label for id_, label in what.get("labels", {}).items())
        assert decided.changed == sum(before[id_] != now for id_, now in self.expected().items())

    def people_say(self):
        """The submissions whose standing is a person's word, with that standing."""
        theirs = [made for made in self.standing() if made.actor.startswith("user:")]
        ids = {id_ for made in theirs for id_ in made.labels if made in self.givers(id_)}
        ids |= {id_ for made in theirs for id_, removed in made.removals.items() if removed and self.expected()[id_][1]}
        return {id_: (row.standing, row.folder) for id_, row in self.rows().items() if id_ in ids}

    # What can happen.

    @initialize(has_shop=st.booleans())
    def start(self, has_shop):
        self.send({"external_id": "0", "content": TEXTS[0]})
        self.campaign = self.copy().id
        self.copy()
        if has_shop:
            self.send(*sorted(SHOP, key=lambda review: review["created_at"]))
            self.scan()
            self.undecided = {id_: row.folder for id_, row in self.rows().items()}

    @rule(number=st.integers(0, 3), text=st.sampled_from(TEXTS))
    def submit_retry_or_edit(self, number, text):
        [(status, row)] = self.send({"external_id": str(number), "content": text})
        assert row == self.rows()[row.id]._replace(campaign=row.campaign)
        self.seen[status] += 1

    def copy(self):
        return self.send({"content": CAMPAIGN, "author_id": f"bot-{next(self.serial)}"})[0].submission

    @rule()
    def submit_copy(self):
        self.copy()

    @rule(places=st.lists(PLACES, min_size=1, max_size=4), label=LABELS, actor=MODERATORS)
    def label(self, places, label, actor):
        rows = [self.pick(place) for place in places]
        decided = labels.give(self.db, self.site, [row.id for row in rows], label, actor)
        self.record(decided, actor, labels={self.live(row).id: label for row in rows})

    @rule(place=PLACES, removed=st.booleans(), actor=MODERATORS)
    def remove_or_restore(self, place, removed, actor):
        row, rows = self.pick(place), self.rows().values()
        ids = {self.live(row).id} | {
            old.id for old in rows if old.identity == row.identity and old.removed and not removed
        }
        decided = labels.give(self.db, self.site, [row.id], "remove" if removed else "restore", actor)
        self.record(decided, actor, removals=dict.fromkeys(ids, removed))

    @rule(place=PLACES, actor=MODERATORS)
    def withdraw_label(self, place, actor):
        id_ = self.live(self.pick(place)).id
        givers, withdraws = self.givers(id_), set()
        said = [(made.actor, made.labels[id_]) for made in givers]
        while givers and said[len(givers) - 1] == said[-1]:
            withdraws.add((givers.pop(), id_))
        self.record(labels.undo(self.db, self.site, "submission", id_, actor), actor, withdraws=withdraws)

    @rule(giver=MODERATORS, actor=MODERATORS)
    def withdraw_all_of_one_moderator(self, giver, actor):
        withdraws = {(made, id_) for id_ in self.expected() for made in self.givers(id_) if made.actor == giver}
        self.record(labels.revoke(self.db, self.site, giver, 0, 2**40, actor), actor, withdraws=withdraws)

    def decide_group(self, name, members, decide, label, actor):
        before = self.expected()
        decided, left_out = decide(self.db, self.site, name, label, actor)
        assert all(before[id_] not in ((None, False), (label, False)) for id_ in left_out)
        not_removed = (id_ for id_ in left_out if not before[id_][1])
        assert all(self.group_of.get(self.givers(id_)[-1].id) != name for id_ in not_removed), "overruled in part"
        own = [made for made in self.standing() if made.actor == actor and self.group_of.get(made.id) == name]
        done = {
            id_ for id_ in members if (givers := self.givers(id_)) and givers[-1] in own and before[id_][0] == label
        }
        self.record(decided, actor, labels=dict.fromkeys(members - left_out.keys() - done, label))
        self.group_of[decided.id] = name

    @rule(label=LABELS, actor=MODERATORS)
    def decide_campaign(self, label, actor):
        members = {row.id for row in self.rows().values() if row.content == CAMPAIGN}
        self.decide_group(self.campaign, members, campaigns.decide, label, actor)

    @precondition(lambda self: self.ring)
    @rule(label=LABELS, actor=MODERATORS)
    def decide_ring(self, label, actor):
        members = {member.id for member in rings.members(self.db, self.site, self.ring)}
        self.decide_group(self.ring, members, rings.decide, label, actor)
        self.seen["ring"] += 1

    @precondition(lambda self: self.ring)
    @rule()
    def scan(self):
        decided = self.people_say()
        scan_job.scan_site(self.work)
        self.ring = next((ring.id for ring in rings.page(self.db, self.site, limit=1).items), None)
        assert self.people_say() == decided

    @rule(rows=st.dictionaries(st.integers(0, 5), st.tuples(st.sampled_from(TEXTS), st.none() | LABELS), min_size=1))
    def import_file(self, rows):
        lines = [
            {"external_id": str(n), "content": text, "label": label, "context": "New"}
            for n, (text, label) in rows.items()
        ]
        (path := self.folder / "file").write_text("\n".join(map(json.dumps, lines)))
        before, decided = self.rows(), self.people_say()
        foreseen, summary = (
            import_files(self.work, [(path, "file")], FileOptions(), dry_run=dry) for dry in (True, False)
        )
        after = self.rows()
        added = after.keys() - before.keys()
        given = {
            id_: row.label for id_, row in after.items() if row.label != (before[id_].label if id_ in before else None)
        }

        assert self.people_say() == decided
        assert (summary["added"], summary["relabelled"]) == (len(added), len(given.keys() - added))
        assert summary["read"] == len(rows) == summary["added"] + summary["duplicates"]
        assert foreseen == summary | {"dry_run": True, "replay": None, "decision": None}
        assert all(rows[int(after[id_].external_id)][1] == label for id_, label in given.items())
        assert bool(summary["decision"]) == bool(added or given)
        if summary["decision"]:
            self.made.append(Made(summary["decision"], "import", labels=given, added=added))
        self.seen["kept"] += summary["labels_kept"]

    @precondition(lambda self: self.made)
    @rule(place=PLACES, actor=MODERATORS)
    def undo(self, place, actor):
        made, before = self.made[place % len(self.made)], self.expected()
        undone = making.undo(self.db, self.site, made.id, actor)
        made.is_undone = True
        after = self.expected()
        assert undone.deleted == len(before) - len(after)
        assert undone.reverted == sum(before[id_] != now for id_, now in after.items())
        self.seen["deleted"] += undone.deleted

    # What must hold.

    @invariant()
    def everything_stands_as_the_model_says(self):
        rows = self.rows()
        assert {id_: (row.label, bool(row.removed)) for id_, row in rows.items()} == self.expected()
        latest = {row.identity: row.id for row in sorted(rows.values(), key=lambda row: row.version)}
        for row in rows.values():
            assert row.folder == folder_of(
                row.verdict,
                row.label,
                row.sampled or row.look == "offered",
                row.removed,
                latest[row.identity] != row.id,
            )
        assert +Counter(stats.summary(self.db, self.site)["folders"]) == Counter(row.folder for row in rows.values())
        records_ = self.db.ask(accounts.named, self.site.id, {row.account for row in rows.values() if row.account})
        counted = Counter(
            {(name, label): getattr(each, label) for name, each in records_.items() for label in ("spam", "ham")}
        )
        assert +counted == Counter((row.account, row.label) for row in rows.values() if row.account and row.label)

    @precondition(lambda self: len(self.made) > 3)
    @rule(order=st.randoms(use_true_random=False))
    def undo_everything(self, order):
        for place in order.sample(range(len(self.made)), len(self.made)):
            self.undo(place, "user:ada")
        assert self.expected() == dict.fromkeys(self.sent, (None, False))
        live = {row.identity: row.id for row in sorted(self.rows().values(), key=lambda row: row.version)}.values()
        folders = {id_: folder if id_ in live else "superseded" for id_, folder in self.undecided.items()}
        assert {id_: row.folder for id_, row in self.rows().items()} == folders
        self.seen["undid everything"] += 1


@pytest.fixture(params=[2, 1_000], ids="{} a step".format)
def new_model(db, settings, tmp_path, monkeypatch, request):
    monkeypatch.setattr(making, "SUBJECTS_A_STEP", request.param)
    return lambda: Moderation(db, settings, tmp_path)


def test_decisions_in_any_order_do_what_they_say(new_model):
    run_state_machine_as_test(new_model, settings=RUNS)


def test_one_order_that_meets_every_case(new_model):
    """A few random runs may miss one, and which runs are drawn changes with the source."""
    model = new_model()
    for step, *arguments in (
        (model.start, True),
        *((model.submit_retry_or_edit, 1, text) for text in (TEXTS[0], TEXTS[0], TEXTS[1])),
        (model.label, [0], "spam", "user:ada"),
        (model.import_file, {0: (TEXTS[0], "ham"), 4: (TEXTS[1], None)}),
        (model.decide_ring, "spam", "user:bob"),
        (model.scan,),
        (model.decide_campaign, "ham", "user:ada"),
        (model.decide_campaign, "spam", "user:bob"),
        (model.undo_everything, random.Random(0)),
    ):
        step(*arguments)
        model.everything_stands_as_the_model_says()

    assert set(+model.seen) == {"new", "retry", "edit", "ring", "kept", "deleted", "undid everything"}
