"""`chaffwall webhooks`."""

import sys
from typing import Annotated

import typer

from chaffwall.cli.output import JsonOption, print_rows
from chaffwall.cli.site_option import ACTOR, SiteOption, open_site
from chaffwall.services.shapes import iso_time
from chaffwall.services.webhooks import endpoints

commands = typer.Typer()


@commands.command()
def add(
    url: str,
    event: Annotated[
        list[str] | None, typer.Option(help="verdict.changed (the default) or submission.held; repeat for both.")
    ] = None,
    akismet_key: Annotated[str | None, typer.Option(help="Send Akismet's callback, with this key, instead.")] = None,
    site: SiteOption = "default",
) -> None:
    """Add an address and print its signing secret, this once."""
    hook = endpoints.add(
        *open_site(site), url, ACTOR, events=event or endpoints.DEFAULT_EVENTS, akismet_key=akismet_key
    )
    print(f"Webhook {hook.id}. Its secret, shown only this once:", file=sys.stderr)
    print(hook.secret)


@commands.command("list")
def list_webhooks(site: SiteOption = "default", as_json: JsonOption = False) -> None:
    """A site's webhooks, without their secrets."""
    rows = [
        (hook.id, hook.url, hook.form, hook.events if as_json else ", ".join(hook.events))
        for hook in endpoints.of_site(*open_site(site))
    ]
    print_rows(("id", "url", "form", "events"), rows, as_json=as_json)


@commands.command()
def remove(webhook_id: str, site: SiteOption = "default") -> None:
    """Remove a webhook, with its log and its waiting messages."""
    endpoints.remove(*open_site(site), webhook_id, ACTOR)
    print("Removed.")


@commands.command()
def ping(webhook_id: str, site: SiteOption = "default") -> None:
    """Queue a message that changes nothing, to try the address and the secret."""
    endpoints.ping(*open_site(site), webhook_id)
    print("Queued. A running server or worker sends it, and `chaffwall webhooks log` shows how it went.")


@commands.command()
def log(
    webhook_id: Annotated[str | None, typer.Argument()] = None,
    limit: Annotated[int, typer.Option(min=1, max=10_000)] = 50,
    site: SiteOption = "default",
    as_json: JsonOption = False,
) -> None:
    """The latest messages, and how each one's last attempt ended."""
    rows = [
        (iso_time(d.created_at), d.webhook_id, d.event, d.submission_id, d.state, d.attempts, d.status, d.error)
        for d in endpoints.deliveries(*open_site(site), webhook_id, limit=limit).items
    ]
    fields = ("created_at", "webhook_id", "event", "submission_id", "state", "attempts", "status", "error")
    print_rows(fields, rows, as_json=as_json)
