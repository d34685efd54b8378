"""Signing in and out, making the first admin, and one's own password and sessions."""

from typing import Annotated

from fastapi import APIRouter, Form, Request, Response

from chaffwall.console.desks import CurrentClient, Field, Secret, SignedIn
from chaffwall.console.guard import keep_session
from chaffwall.console.pages import HOME, is_scripted, redirect, render, site_url
from chaffwall.errors import Forbidden, Refusal
from chaffwall.services.access import sessions
from chaffwall.store.access.users import any_owner

router = APIRouter()


@router.get("")
@router.get("/")
@router.get("/sign-in")
def home(request: Request, then: str = "") -> Response:
    if request.state.visitor is None:
        return _form(request, then)
    first = next(iter(request.state.visitor.roles), None)
    if first is None:
        raise Forbidden("You have no role on any site.")
    return redirect(request, site_url(first.name))


@router.post("/sign-in")
def sign_in(
    request: Request, client: CurrentClient, name: Field = "", password: Secret = "", then: Annotated[str, Form()] = ""
) -> Response:
    try:
        token = sessions.sign_in(request.state.runtime.db, name, password, client)
    except Refusal as refusal:
        return _form(request, then, name, refusal)
    is_ours = then.startswith(f"{HOME}/") and ".." not in then.partition("?")[0]
    return keep_session(request, redirect(request, then if is_ours else HOME), token)


def _form(request: Request, then: str, name: str = "", refusal: Refusal | None = None) -> Response:
    is_new = not request.state.runtime.db.ask(any_owner)
    status = refusal.status if refusal else 200
    return render(request, "sign_in.html", status, then=then, name=name, error=str(refusal or ""), is_new=is_new)


@router.get("/set-up")
def show_set_up(request: Request) -> Response:
    if request.state.runtime.db.ask(any_owner):
        return redirect(request, HOME)
    return render(request, "set_up.html", name="", error="")


@router.post("/set-up")
def set_up(
    request: Request, client: CurrentClient, key: Secret = "", name: Field = "", password: Secret = ""
) -> Response:
    runtime = request.state.runtime
    try:
        token = sessions.set_up(runtime.db, runtime.settings, key, name, password, client)
    except Refusal as refusal:
        if is_scripted(request):  # the form stays as it was typed, the key too
            raise
        return render(request, "set_up.html", refusal.status, name=name, error=str(refusal))
    return keep_session(request, redirect(request, HOME), token)


@router.post("/sign-out")
def sign_out(request: Request, visitor: SignedIn) -> Response:
    sessions.end(request.state.runtime.db, visitor.user, visitor.session)
    return keep_session(request, redirect(request, HOME), None)


@router.get("/me")
def show_profile(request: Request, visitor: SignedIn) -> Response:
    return _profile(request, visitor)


@router.post("/me/password")
def change_password(
    request: Request, visitor: SignedIn, client: CurrentClient, current: Secret, password: Secret
) -> Response:
    sessions.change_password(request.state.runtime.db, visitor, current, password, client)
    return _profile(request, visitor, "Your password is changed, and your other sessions have ended.")


@router.post("/me/end-session")
def end_session(request: Request, visitor: SignedIn, session: Field) -> Response:
    sessions.end(request.state.runtime.db, visitor.user, session)
    return _profile(request, visitor, "That session has ended.")


def _profile(request: Request, visitor: sessions.Visitor, notice: str | None = None) -> Response:
    return render(request, "me.html", sessions=sessions.of_user(request.state.runtime.db, visitor.user), notice=notice)
