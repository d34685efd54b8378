"""Retrains a site's model from its labels. Heavy: never run in the serving process."""

import time
from typing import Any, NamedTuple

import numpy as np

from chaffwall.classifiers import bundle
from chaffwall.classifiers.item import Item
from chaffwall.classifiers.reviews.earlier import replay_activity
from chaffwall.classifiers.text import FEATURE_VERSION
from chaffwall.classifiers.training.retraining import LabelledSet, retrain
from chaffwall.errors import Conflict
from chaffwall.ids import new_id
from chaffwall.services.moderating.accounts import with_profile
from chaffwall.services.operations.jobs import Work
from chaffwall.services.reports import stats
from chaffwall.services.verdicts.site_state import STARTER, load_model
from chaffwall.store import accounts, labels, models, submissions
from chaffwall.store.access import sites
from chaffwall.store.models import Training


class _Example(NamedTuple):
    label_number: int
    is_spam: bool
    item: Item


def retrain_site(work: Work) -> dict[str, Any]:
    db, site = work.db, work.site
    with db.read() as connection:
        through = labels.last_number(connection, site.id)
        model_id = sites.setup(connection, site.id).model_id
        live = load_model(connection, site.id, model_id)
    work.progress("Reading labels", 0, 0)
    described = {account.account: account for account in accounts.described(db, site.id)}
    examples = _examples(work, described)
    labelled_accounts = (with_profile(db, site, account) for account in described.values() if account.label)
    profiled = sorted((a for a in labelled_accounts if a.profile), key=lambda a: a.label_number or 0)
    labelled = LabelledSet(
        items=[example.item for example in examples],
        is_spam=np.array([example.is_spam for example in examples], dtype=bool),
        seen=np.array([example.label_number <= live.trained_through for example in examples], dtype=bool),
        profiles=[account.profile or {} for account in profiled],
        profile_is_spam=np.array([account.label == "spam" for account in profiled], dtype=bool),
        profile_seen=np.array(
            [(account.label_number or 0) <= live.trained_through for account in profiled], dtype=bool
        ),
    )
    result = retrain(live.model, labelled, progress=work.progress)

    suspects = [(examples[index].label_number, reason) for index, reason in result.suspects]
    suspects += [(profiled[index].label_number or 0, reason) for index, reason in result.suspect_profiles]
    spam = int(labelled.is_spam.sum())
    report = {
        "labels": {"spam": spam, "ham": len(examples) - spam, "accounts": len(profiled), "set_aside": len(suspects)},
        "detectors": result.detectors,
        "warnings": stats.warnings(db, site),
    }
    data = None if result.model is None else bundle.dumps(result.model)
    newest_seen = max(through, examples[-1].label_number if examples else 0)
    replaces = None if live.id == STARTER else live.id
    training = Training(
        new_id(), replaces, bool(data), FEATURE_VERSION, newest_seen, result.summary, report, time.time(), bool(data)
    )
    with db.write(site.id) as connection:
        work.confirm(connection)
        if sites.setup(connection, site.id).model_id != model_id:
            raise Conflict("The site's model changed during this retraining, so its result was dropped. Train again.")
        models.add(connection, site.id, training, data)
        labels.replace_suspects(connection, site.id, suspects)
        sites.revise(connection, site.id, trained_through=through, model_id=training.id if data else model_id)
    return {"promoted": bool(data), "model": training.id if data else live.id, "summary": result.summary, **report}


def _examples(work: Work, described: dict[str, accounts.Account]) -> list[_Example]:
    """Labelled submissions, oldest label first, each review with the activity that it met on arrival."""
    examples: list[_Example] = []
    reviews: list[Item] = []
    for row in submissions.stream(work.db, work.site.id, submissions.Filter(label="any")):
        item = row.to_item()
        account = described.get(row.account or "")
        if account:
            item.profile = account.complete(item.profile)
        examples.append(_Example(row.label_number or 0, row.label == "spam", item))
        if row.kind == "review" and not row.superseded:
            reviews.append(item)
    if reviews:
        unlabelled = submissions.Filter(kind="review", label="none", superseded=False)
        reviews += (
            Item("review", rating=row.rating, target=row.target_id, account=row.account, created_at=row.created_at)
            for row in submissions.stream(work.db, work.site.id, unlabelled)
        )
        replay_activity(reviews)
    return sorted(examples, key=lambda example: example.label_number)
