"""`chaffwall sites` and `chaffwall keys`."""

import sys
from typing import Annotated

import typer

from chaffwall.cli.output import JsonOption, print_json, print_rows, print_table
from chaffwall.cli.site_option import ACTOR, SiteOption, open_as_owner, open_site
from chaffwall.domain import Role
from chaffwall.errors import Refusal
from chaffwall.services.access import keys, sites
from chaffwall.services.shapes import iso_time

site_commands = typer.Typer()
key_commands = typer.Typer()


@site_commands.command("add")
def add_site(name: str) -> None:
    """Add a site, with data, models and keys of its own."""
    sites.create(open_site()[0], name, ACTOR)
    print(f"Added. Give it a key with: chaffwall keys add submit --site {name}")


@site_commands.command("list")
def list_sites(as_json: JsonOption = False) -> None:
    """Name every site."""
    print_rows(("name",), [(site.name,) for site in sites.every(open_site()[0])], as_json=as_json)


@site_commands.command("settings")
def site_settings(
    changes: Annotated[list[str] | None, typer.Argument(metavar="[NAME=VALUE]...")] = None,
    site: SiteOption = "default",
    as_json: JsonOption = False,
) -> None:
    """Show a site's settings, after changing the ones given."""
    if name := next((change for change in changes or () if "=" not in change), None):
        raise Refusal(
            f"A change is NAME=VALUE, and {name} has no equals sign. Without changes, all settings are shown."
        )
    db, found = open_site(site)
    pairs = {name: value for name, _, value in (change.partition("=") for change in changes or ())}
    settings = sites.change_settings(db, found, pairs, ACTOR) if pairs else sites.settings_of(db, found)
    if as_json:
        print_json(settings.model_dump())
    else:
        print_table(("Setting", "Value"), [(name, str(value)) for name, value in settings])


@key_commands.command("add")
def add_key(
    role: Role,
    name: Annotated[str, typer.Option(help="To remember it by.")] = "",
    every_site: Annotated[bool, typer.Option("--every-site", help="An admin key that may name any site.")] = False,
    hold: Annotated[
        keys.HoldAnswer,
        typer.Option(help="How an akismet key answers a hold. auto suits the client and the kind."),
    ] = "auto",
    site: SiteOption = "default",
) -> None:
    """Issue a key and print it, this once."""
    if every_site and role != "admin":
        raise Refusal("Only an admin key can act on every site.")
    key, secret = keys.issue(*open_site(site), role, ACTOR, name=name, every_site=every_site, hold=hold)
    print(f"Key {key.id}, shown only this once:", file=sys.stderr)
    print(secret)


@key_commands.command("list")
def list_keys(site: SiteOption = "default", as_json: JsonOption = False) -> None:
    """A site's keys, without their secrets."""
    rows = [
        (k.id, k.role, k.name, iso_time(k.created_at), iso_time(k.revoked_at)) for k in keys.of_site(*open_site(site))
    ]
    print_rows(("id", "role", "name", "created_at", "revoked_at"), rows, as_json=as_json)


@key_commands.command("revoke")
def revoke_key(key_id: str, site: SiteOption = "default") -> None:
    """Revoke a key by its id. Every server refuses it within a second."""
    keys.revoke(*open_as_owner(site), key_id)
    print("Revoked.")
