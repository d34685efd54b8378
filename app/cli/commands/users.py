"""`chaffwall users`."""

import sys
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from chaffwall.cli.output import JsonOption, print_rows
from chaffwall.cli.site_option import ACTOR, SiteOption, open_site

if TYPE_CHECKING:
    from chaffwall.services.access.keys import Caller
    from chaffwall.store.engine.database import Database

commands = typer.Typer()
user_commands = typer.Typer(help="Add and change the people who sign in to the console.", no_args_is_help=True)
commands.add_typer(user_commands, name="users")


@user_commands.command("add")
def add_user(
    name: str,
    role: Annotated[Literal["moderator", "admin", "owner"], typer.Argument(help="An owner is an admin of every site.")],
    site: SiteOption = "default",
) -> None:
    """Add a user. The password is asked for, or read from standard input."""
    from chaffwall.services.access import users

    db, caller = _open(site)
    password = _password()
    user = (
        users.add_owner(db, caller, name, password) if role == "owner" else users.add(db, caller, name, password, role)
    )
    print(f"Added {user.name}, who can now sign in at /console.")


@user_commands.command("list")
def list_users(site: SiteOption = "default", as_json: JsonOption = False) -> None:
    """The users who can work on a site."""
    from chaffwall.services.access import users

    rows = [(user.name, "owner" if user.every_site else role) for user, role in users.of_site(*open_site(site))]
    print_rows(("name", "role"), rows, as_json=as_json)


@user_commands.command("role")
def set_role(name: str, role: Literal["moderator", "admin"], site: SiteOption = "default") -> None:
    """Give a user a role on a site."""
    from chaffwall.services.access import users

    users.set_role(*_open(site), name, role)
    print("Changed.")


@user_commands.command("password")
def reset_password(name: str) -> None:
    """Set a new password, end the user's sessions and lift a lock-out."""
    from chaffwall.services.access import users

    users.reset_password(*_open(), name, _password())
    print("Changed.")


@user_commands.command("sign-out")
def sign_out(name: str) -> None:
    """End all of a user's sessions."""
    from chaffwall.services.access import users

    users.sign_out(*_open(), name)
    print("Signed out everywhere.")


@user_commands.command("remove")
def remove_user(name: str, site: SiteOption = "default") -> None:
    """Take a user off a site. An owner, or a user left with no site, is deleted. Their labels stay."""
    from chaffwall.services.access import users

    users.remove(*_open(site), name)
    print("Removed.")


def _open(site: str = "default") -> tuple["Database", "Caller"]:
    from chaffwall.services.access.keys import Caller

    db, found = open_site(site)
    return db, Caller(found, "admin", ACTOR, every_site=True)


def _password() -> str:
    if sys.stdin.isatty():
        return str(typer.prompt("Password", hide_input=True, confirmation_prompt=True, err=True))
    return sys.stdin.readline().rstrip("\r\n")
