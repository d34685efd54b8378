"""What became of a submission and why, in words that can be sent to its author.

They name no list entry, score or threshold, which would tell a spammer what to change.
"""

from chaffwall.services.wording import date, noun_for
from chaffwall.store.accounts import Account
from chaffwall.store.row import UNREADABLE, Submission

_CAUSES = {
    "honeypot": "a form field that is hidden from people was filled in, which a browser's autofill can do",
    "form": "our form could not confirm that it was typed on the page, which can happen without JavaScript",
    "first_link": "it has a link, and a moderator looks at those from anyone who is new here",
    UNREADABLE: "a fault of ours kept it from being checked",
    "list": "something in it, or the address that it came from, is on this site's block list",
    "removed": "an earlier version of it had been removed",
    "label": "it is very like something that was unwanted here before",
    "author": "earlier posts from the same account were not published",
    "copies": "the same words had been posted several times already",
    "pace": "many posts came from the same account or network within a minute",
    "name": "the name on it looked like an advertisement",
    "admission": "its words suggest a reward, a tie to the seller, or a chatbot",
    "length": "it was too long to be checked in full",
    **dict.fromkeys(("scan", "graph", "ddf"), "it came among reviews whose timing and ratings were unusual"),
}
_LINKS = "its link and wording resemble advertising that this site receives"
_WORDS = "its wording resembles advertising that this site receives"


def reply_to_author(row: Submission, author: Account | None) -> str:
    opening = f"We received your {noun_for(row.kind)} of {date(row.created_at or row.received_at, '%B %Y')}."
    if row.superseded:
        return f"{opening} Your later edit has replaced it."
    if row.removed:
        return f"{opening} A moderator took it down. It was not taken for spam."
    if row.label == "spam":
        return f"{opening} A moderator read it and took it for spam, so it is not published."
    if row.verdict == "ham":
        return f"{opening} Our filter let it through."
    if row.judged == "ham" and any(reason.signal == "site" for reason in row.why):
        outcome = "A moderator has now published it." if row.label else "It has not been deleted."
        return f"{opening} Our filter let it through, and it was then kept for a moderator. {outcome}"
    stopped = "held it for a moderator" if row.verdict == "hold" else "set it aside"
    why = f"{opening} Our automatic filter {stopped}, because {_cause(row, author)}."
    if row.label == "ham":
        return f"{why} That was a mistake, and we are sorry. A moderator has now published it."
    return f"{why} Nobody has read it yet, and it has not been deleted."


def _cause(row: Submission, author: Account | None) -> str:
    """The findings come first among the reasons, in order of rank. A good record or an approval stopped nothing."""
    is_suspect = author is not None and (author.label == "spam" or author.standing.is_suspect)
    for signal, text in row.why:
        is_against = is_suspect if signal == "author" else signal != "label" or text.endswith(" as spam.")
        if signal in _CAUSES and is_against:
            return _CAUSES[signal]
    return _LINKS if row.linked else _WORDS
