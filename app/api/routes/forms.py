"""The form script and its tokens. Readers' browsers ask for them from any site, with no key and no cookies."""

import time
from typing import Annotated

from fastapi import APIRouter, Query, Response
from pydantic import BaseModel, Field

from chaffwall.api.callers import CurrentRuntime
from chaffwall.classifiers.durations import DAY, HOUR
from chaffwall.services.forms import tokens

router = APIRouter(tags=["Forms"])
_SCRIPT = tokens.SCRIPT.read_bytes()
_FROM_ANY_SITE = {"Access-Control-Allow-Origin": "*", "Cross-Origin-Resource-Policy": "cross-origin"}


class TokensOut(BaseModel):
    opened: str = Field(description="The form's token until someone types.")
    typed: str


@router.get("/form.js", response_class=Response, responses={200: {"content": {"text/javascript": {}}}})
async def form_script() -> Response:
    """Adds the fields `form_token` and `honeypot` to a page's forms."""
    return Response(_SCRIPT, 200, {**_FROM_ANY_SITE, "Cache-Control": f"max-age={HOUR}"}, "text/javascript")


@router.post("/form-token")
async def issue_tokens(
    runtime: CurrentRuntime,
    response: Response,
    age: Annotated[int, Query(ge=0, description="For how many seconds the page has been open.")] = 0,
) -> TokensOut:
    """The script calls this once its form is in sight."""
    response.headers.update(_FROM_ANY_SITE)
    return TokensOut(**tokens.issue(runtime.form_key, time.time() - min(age, DAY)))
