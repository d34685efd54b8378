"""`chaffwall train` and `chaffwall models`."""

from typing import Annotated

import typer

from chaffwall.cli.output import JsonOption, print_json, print_rows, print_table, progress_bar
from chaffwall.cli.site_option import ACTOR, SiteOption, open_site
from chaffwall.services.learning import givers
from chaffwall.services.learning.models import history, lift_rollback, roll_back
from chaffwall.services.operations.cluster import spreading
from chaffwall.services.operations.jobs import Work
from chaffwall.services.shapes import iso_time
from chaffwall.settings import load_settings

models = typer.Typer()


def train(site: SiteOption = "default", as_json: JsonOption = False) -> None:
    from chaffwall.services.learning.training import retrain_site

    db, found = open_site(site)
    with progress_bar() as progress, spreading(load_settings()):
        result = retrain_site(Work(db, load_settings(), found, ACTOR, progress=progress))
    if as_json:
        print_json(result)
        return
    if result["detectors"]:
        rows = [(d["name"], d["kind"], "yes" if d["promoted"] else "no", d["reason"]) for d in result["detectors"]]
        print_table(("Detector", "For", "Promoted", "Why"), rows)
    print(result["summary"], *result["warnings"], f"The site's model is {result['model']}.", sep="\n")


@models.command("list")
def list_models(site: SiteOption = "default", as_json: JsonOption = False) -> None:
    """The latest retrainings and what came of them."""
    current, is_rolled_back, trainings = history(*open_site(site))
    if as_json:
        items = [training._asdict() for training in trainings]
        print_json({"model": current, "is_rolled_back": is_rolled_back, "items": items})
        return
    rows = [(t.id, iso_time(int(t.created_at)), "yes" if t.promoted else "no", t.summary) for t in trainings]
    title = f"The site's model is {current}.{' A rollback holds.' * is_rolled_back}"
    print_table(("Id", "Trained", "Promoted", "Summary"), rows, title=title)


@models.command()
def rollback(
    model: Annotated[str | None, typer.Argument(help="A model's id or 'starter'; by default, the one before.")] = None,
    site: SiteOption = "default",
) -> None:
    """Serve an earlier model, until `models resume` or `train`."""
    print(f"The site's model is {roll_back(*open_site(site), model, ACTOR)}.")


@models.command()
def resume(site: SiteOption = "default") -> None:
    """Lift a rollback, so that the schedule retrains again."""
    lift_rollback(*open_site(site), ACTOR)
    print("The schedule retrains again as labels come in.")


@models.command("givers")
def list_givers(site: SiteOption = "default", as_json: JsonOption = False) -> None:
    """Labels by person or key, and how often each disagrees with colleagues and with a model."""
    print_rows(givers.Giver._fields, givers.of_site(*open_site(site)), as_json=as_json)
