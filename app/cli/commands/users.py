"""`chaffwall users`."""

import sys
from typing import Annotated, Literal

import typer

from chaffwall.cli.output import JsonOption, print_rows
from chaffwall.cli.site_option import SiteOption, open_as_owner, open_site
from chaffwall.services.access import users

commands = typer.Typer()


@commands.command("add")
def add_user(
    name: str,
    role: Annotated[Literal["moderator", "admin", "owner"], typer.Argument(help="An owner is an admin of every site.")],
    site: SiteOption = "default",
) -> None:
    """Add a user. The password is asked for, or read from standard input."""
    user = users.add(*open_as_owner(site), name, _password(), role)
    print(f"Added {user.name}, who can now sign in at /console.")


@commands.command("list")
def list_users(site: SiteOption = "default", as_json: JsonOption = False) -> None:
    """The users who can work on a site."""
    rows = [(user.name, "owner" if user.every_site else role) for user, role in users.of_site(*open_site(site))]
    print_rows(("name", "role"), rows, as_json=as_json)


@commands.command("role")
def set_role(name: str, role: Literal["moderator", "admin"], site: SiteOption = "default") -> None:
    """Give a user a role on a site."""
    users.set_role(*open_as_owner(site), name, role)
    print("Changed.")


@commands.command("password")
def reset_password(name: str) -> None:
    """Set a new password, end the user's sessions and lift a lock-out."""
    users.reset_password(*open_as_owner(), name, _password())
    print("Changed.")


@commands.command("sign-out")
def sign_out(name: str) -> None:
    """End all of a user's sessions."""
    users.sign_out(*open_as_owner(), name)
    print("Signed out everywhere.")


@commands.command("remove")
def remove_user(name: str, site: SiteOption = "default") -> None:
    """Take a user off a site. An owner, or a user left with no site, is deleted. Their labels stay."""
    users.remove(*open_as_owner(site), name)
    print("Removed.")


def _password() -> str:
    if sys.stdin.isatty():
        return str(typer.prompt("Password", hide_input=True, confirmation_prompt=True, err=True))
    return sys.stdin.readline().rstrip("\r\n")
