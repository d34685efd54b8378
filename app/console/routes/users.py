"""The people who work on a site."""

from typing import Annotated, Literal, TypeAlias

from fastapi import APIRouter, Form, Response

from chaffwall.console.desks import Admin, Field, Secret
from chaffwall.services.access import users
from chaffwall.store.access.users import UserRole

router = APIRouter(prefix="/settings/users")

_Flag: TypeAlias = Annotated[bool, Form()]


@router.get("")
def show_users(desk: Admin) -> Response:
    return desk.page("settings/users.html", users=users.of_site(desk.db, desk.site))


@router.post("")
def add_user(
    desk: Admin, name: Field, password: Secret, role: Annotated[UserRole | Literal["owner"], Form()]
) -> Response:
    user = users.add(desk.db, desk.caller, name, password, role)
    return show_users(desk.saying(f"Added {user.name}. They can change their password once they have signed in."))


@router.post("/role")
def set_role(desk: Admin, name: Field, role: Annotated[UserRole, Form()], is_new: _Flag = False) -> Response:
    users.set_role(desk.db, desk.caller, name, role, may_be_new=is_new)
    return show_users(desk.saying(f"{name} now has the role {role} here."))


@router.post("/password")
def reset_password(desk: Admin, name: Field, password: Secret) -> Response:
    users.reset_password(desk.db, desk.caller, name, password)
    return show_users(desk.saying(f"{name} has a new password, and is signed out everywhere."))


@router.post("/sign-out")
def sign_out(desk: Admin, name: Field) -> Response:
    users.sign_out(desk.db, desk.caller, name)
    return show_users(desk.saying(f"{name} is signed out everywhere."))


@router.post("/remove")
def remove_user(desk: Admin, name: Field, everywhere: _Flag = False) -> Response:
    users.remove(desk.db, desk.caller, name, may_be_owner=everywhere)
    return show_users(
        desk.saying(f"{name} no longer has access {'to any site' if everywhere else 'here'}. Their labels stay.")
    )
