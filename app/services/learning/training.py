"""Retrains a site's model. Heavy: never run in the serving process."""

import time
from dataclasses import asdict, replace
from typing import Any

from threadpoolctl import threadpool_limits

from chaffwall.classifiers import bundle
from chaffwall.classifiers.model import Model
from chaffwall.classifiers.text import FEATURE_VERSION
from chaffwall.classifiers.training.retraining import Retraining, retrain
from chaffwall.errors import Conflict
from chaffwall.ids import new_id
from chaffwall.services.learning import givers
from chaffwall.services.learning.lessons import Lessons, lessons_of_site
from chaffwall.services.learning.thresholds import PREVIEWED
from chaffwall.services.operations.jobs import SCHEDULE, Work
from chaffwall.services.reports import stats
from chaffwall.services.verdicts.site_state import STARTER, LiveModel, load_model
from chaffwall.store import labels, models
from chaffwall.store.access import sites
from chaffwall.store.models import Training


def retrain_site(work: Work) -> dict[str, Any]:
    """An admin who asks for it lifts a rollback; the schedule never does."""
    db, site = work.db, work.site
    began = time.time()  # it is dated so, since what is deleted from now on calls for another
    with db.read() as connection:
        through, setup = labels.last_number(connection, site.id), sites.setup(connection, site.id)
        live = load_model(connection, site.id, setup.model_id)
        last = models.get(connection, site.id, live.id)
    if setup.is_rolled_back and work.actor == SCHEDULE:
        return {"promoted": False, "model": live.id, "summary": "Not retrained: a rollback holds."}
    work.progress("Reading labels", 0, 0)
    lessons = lessons_of_site(db, site, live.trained_through)
    has_lost_labels = last is not None and _still_standing(lessons, live) < _labels_in(last.report)
    with threadpool_limits(1):  # the matrices are sparse, so more threads only spin beside the server
        result = retrain(
            live.model, lessons.submissions, lessons.accounts, has_lost_labels=has_lost_labels, progress=work.progress
        )

    suspects = [(lessons.sources[place].label_number, reason) for place, reason in result.suspects]
    suspects += [(lessons.account_label_numbers[place], reason) for place, reason in result.suspect_accounts]
    report = _report(lessons, result)
    report["warnings"] = stats.warnings(db, site) + givers.warnings(db, site, report["givers"])
    has_learned = bool(result.model.learned or result.model.account)
    data = bundle.dumps(_with_held_out(result, lessons, live)) if result.is_changed and has_learned else None
    newest_seen = max(through, *(source.label_number for source in lessons.sources[-1:]), 0)
    replaces = None if live.id == STARTER else live.id
    training = Training(
        new_id(), replaces, bool(data), FEATURE_VERSION, newest_seen, result.summary, report, began, bool(data)
    )
    model_id = training.id if data else replaces if has_learned else None
    with db.write(site.id) as connection:
        work.confirm(connection)
        present = sites.setup(connection, site.id)
        if (present.model_id, present.is_rolled_back) != (setup.model_id, setup.is_rolled_back):
            raise Conflict("The site's model changed during this retraining, so its result was dropped. Train again.")
        models.add(connection, site.id, training, data)
        labels.replace_suspects(connection, site.id, suspects)
        sites.revise(connection, site.id, trained_through=through, model_id=model_id, is_rolled_back=False)
    return {"promoted": bool(data), "model": model_id or STARTER, "summary": result.summary, **report}


def _still_standing(lessons: Lessons, live: LiveModel) -> int:
    numbers = [*(source.label_number for source in lessons.sources), *lessons.account_label_numbers]
    return sum(0 < number <= live.trained_through for number in numbers)


def _labels_in(report: dict[str, Any]) -> int:
    return sum(report["labels"][name] for name in ("spam", "ham", "accounts"))


def _report(lessons: Lessons, result: Retraining) -> dict[str, Any]:
    """It names submissions by id alone, so that erasing an author leaves nothing of theirs here."""
    labelled = [lesson for lesson in lessons.submissions if lesson.giver is not None]
    spam = sum(lesson.is_spam for lesson in labelled)
    tried: dict[str, dict[str, int]] = {}
    for giver, count, contradicted in result.disagreements:
        before = tried.get(giver, {"labels": 0, "contradicted": 0})
        tried[giver] = {"labels": before["labels"] + count, "contradicted": before["contradicted"] + contradicted}
    return {
        "labels": {
            "spam": spam,
            "ham": len(labelled) - spam,
            "accounts": len(lessons.accounts),
            "set_aside": len(result.suspects) + len(result.suspect_accounts),
            "not_about_words": sum(not lesson.is_about_words for lesson in labelled),
        },
        "unlabelled": len(lessons.submissions) - len(labelled),
        "detectors": [
            asdict(trial) | {"examples": [lessons.sources[place].id for place in trial.examples]}
            for trial in result.trials
        ],
        "givers": tried,
    }


def _with_held_out(result: Retraining, lessons: Lessons, live: LiveModel) -> Model:
    """A model is too sure of what it was trained on, so the preview of thresholds needs these scores instead."""
    scores = live.model.held_out | {lessons.sources[place].id: score for place, score in result.held_out.items()}
    return replace(result.model, held_out={id_: round(scores[id_], 6) for id_ in sorted(scores)[-3 * PREVIEWED :]})
