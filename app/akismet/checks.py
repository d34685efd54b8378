"""comment-check, submit-spam and submit-ham."""

from starlette.responses import Response

from chaffwall.akismet import moderating
from chaffwall.akismet.calls import Call, text
from chaffwall.akismet.comments import blog_of, is_editors_note, is_test_spam, read_comment, tells_of_a_comment
from chaffwall.akismet.form import Form
from chaffwall.akismet.holds import HAM, SPAM, answer_to_hold
from chaffwall.domain import Label
from chaffwall.errors import Refusal
from chaffwall.ids import new_id

THANKS = "Thanks for making the web a better place."


async def comment_check(call: Call) -> Response:
    """Never sends `X-akismet-pro-tip: discard`: what WordPress discards cannot be got back."""
    form, runtime, site = call.form, call.runtime, call.caller.site
    if is_editors_note(form):
        return text(HAM.body)
    mention, was_cut = read_comment(form)
    await _require_comment(call)
    if is_test_spam(mention.record):
        return text("true", {"x-akismet-guid": new_id()})
    if form.flag(b"is_test") or form.flag(b"akismet_pre_check"):
        outcome = await moderating.rehearse(runtime, site, mention.record)
    else:
        outcome = await moderating.check(runtime, site, mention, is_recheck=bool(form.text(b"recheck_reason")))
    row = await moderating.hold_unread(runtime, site, outcome) if was_cut else outcome.submission
    verdict = row.standing
    if outcome.status in ("new", "edit"):
        call.usage.count(call.caller, blog_of(form), "ham" if verdict == "ham" else "spam")
    answer = HAM if verdict == "ham" else SPAM if verdict == "spam" else answer_to_hold(call, mention.record.judged_as)
    headers = {"x-akismet-guid": row.id, "x-chaffwall-verdict": verdict}
    if answer.is_pending:
        headers["x-akismet-error"] = "held"
    return text(answer.body, headers)


async def submit(call: Call, label: Label) -> Response:
    # NodeBB has no button for it: it reports ham by itself, whenever a reputable user's post is called spam.
    if is_editors_note(call.form) or (label == "ham" and call.is_from_nodebb):
        return text(THANKS)
    mention, _ = read_comment(call.form)
    await _require_comment(call)
    if not call.form.flag(b"is_test") and not is_test_spam(mention.record):
        reported = await moderating.report(call.runtime, call.caller, mention, label)
        if reported.is_news and not reported.was_foreseen:
            call.usage.count(call.caller, blog_of(call.form), "missed_spam" if label == "spam" else "false_positives")
    return text(THANKS)


async def _require_comment(call: Call) -> None:
    """With the key in the address, a body that was lost or is no form would pass for an empty comment, which is ham."""
    if tells_of_a_comment(call.form):
        return
    body = Form(await call.request.body())
    if not any(name in body for name in (b"blog", b"api_key", b"key")):
        raise Refusal("The request holds no comment. Send its fields as an application/x-www-form-urlencoded body.")
