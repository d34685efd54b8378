"""How to say "a moderator decides" in a protocol that has only true and false."""

from typing import NamedTuple

from chaffwall.akismet.calls import Call
from chaffwall.akismet.comments import type_of
from chaffwall.classifiers.item import Kind


class Answer(NamedTuple):
    body: str
    is_pending: bool = False  # sent as X-akismet-error, on which WordPress holds a comment whatever the body


SPAM, HAM, PENDING = Answer("true"), Answer("false"), Answer("false", is_pending=True)
_CHOSEN = {"spam": SPAM, "ham": HAM, "pending": PENDING}
_WORDPRESS_COMMENTS = ("", "comment", "review", "pingback", "trackback", "webmention")


def answer_to_hold(call: Call, kind: Kind) -> Answer:
    if call.form.flag(b"akismet_pre_check"):
        return HAM  # true would refuse the pingback outright, and its real check follows
    answer = _CHOSEN.get(call.caller.options.get("hold", "auto")) or _by_client(call, kind)
    if answer == PENDING and call.form.text(b"recheck_reason") == "retry" and not call.has_our_plugin:
        # WordPress's retry reads no header: it publishes on false, and waits on a body that it does not know.
        return Answer("hold", is_pending=True)
    return answer


def _by_client(call: Call, kind: Kind) -> Answer:
    if kind in ("message", "signup"):
        return HAM  # a form has no queue, and would turn a customer away
    form = call.form
    if b"akismet_comment_nonce" in form or (call.is_from_wordpress and type_of(form) in _WORDPRESS_COMMENTS):
        return PENDING
    # Form plugins inside WordPress read only the body. The header goes to no other client, as Discourse takes it
    # for an outage.
    return Answer("true", is_pending=call.is_from_wordpress or b"comment_post_ID" in form)
