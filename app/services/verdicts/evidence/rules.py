"""What the site's own history says of an arrival: labels on its text, its author's record, copies and haste."""

import math
import re
from collections.abc import Iterable, Mapping, Sequence

from chaffwall.classifiers.item import PUBLIC_KINDS, Item
from chaffwall.classifiers.model import Model
from chaffwall.classifiers.text.link_cues import leaves_the_site
from chaffwall.classifiers.text.minhash import is_near_copy
from chaffwall.classifiers.text.reading import Reading
from chaffwall.domain import SAID, Record
from chaffwall.services.verdicts.evidence.findings import Finding
from chaffwall.services.verdicts.recent import HASTE_SECONDS, Repeats
from chaffwall.services.verdicts.text_marks import COMMONPLACE_WORDS, DISTINCTIVE_WORDS, is_linked
from chaffwall.store.accounts import Account
from chaffwall.store.submissions.history import LabelledText

STAFF_ROLES = frozenset({"administrator", "admin", "super_admin", "editor", "moderator", "shop_manager", "staff"})
FIRST_LINK = Finding("first_link", "It has a link, and its author has had nothing published here yet.", holds=True)
_HASTE, _REVIEW_HASTE = 6, 12  # people review a whole order in one sitting
_COPIED_WORDS = 12  # fewer, and two readers may thank in the same words
_SHARED_LINK, _SHARED_LINK_HOLDS = 2, 5  # other authors; a few may be colleagues
_NETWORK_HASTE = 20
_APPROVED_HASTE = 7  # few pages get so many readers a minute who all write the very same words
# What sites call everyone who gives no name.
_NOBODYS_NAME = re.compile(
    r"(?i)\W*+(?:an[oóô]n[iy]m\w*|anon|guest|gast|invit\w+|visitor|unknown|user|customer|n/a|аноним\w*|гость|匿名\w*|)\W*"
)
_ADVERTISING_NAME = re.compile(r"\w\.[^\W\d]{2}|(?:\d\W{0,2}){7}|(?:\s\S++){4}")  # an address, a number, a slogan


def of_staff(record: Record) -> Finding | None:
    if STAFF_ROLES.isdisjoint((record.user_role or "").lower().replace(",", " ").split()):
        return None
    return Finding("staff", "The author is on the site's staff.", settles="ham")


def links_away(item: Item, reading: Reading) -> bool:
    return any(link and leaves_the_site(link, item) for link in (*reading.links, reading.author_link))


def of_label(item: Item, reading: Reading, labelled: LabelledText) -> Finding | None:
    """What the newest label on this same text with these same links is worth."""
    if not reading.plain.strip() and not is_linked(reading):
        return None  # ratings without words are all alike
    if item.account or labelled.account:
        same_author = item.account == labelled.account
    else:
        is_elsewhere = item.network and labelled.network and item.network != labelled.network
        is_named = item.author_name == labelled.author_name and not _NOBODYS_NAME.fullmatch(item.author_name)
        same_author = is_named and not is_elsewhere
    text = f"A moderator marked the same text as {SAID[labelled.label]}."
    if labelled.label == "ham":
        if item.kind in PUBLIC_KINDS and labelled.kind not in PUBLIC_KINDS:
            return None  # a moderator who takes a message has not agreed to publish it
        if item.author_name != labelled.author_name and _ADVERTISING_NAME.search(item.author_name):
            return None  # the approved words may only be there to carry the name
        if item.kind == "review" and not same_author:  # a ring could borrow an approved review's words
            return Finding("label", text, shift=-12.0)
        return Finding("label", text, settles="ham")
    if same_author or reading.links or reading.words >= DISTINCTIVE_WORDS:
        return Finding("label", text, settles="spam")
    if reading.author_link or reading.words > COMMONPLACE_WORDS:
        return Finding("label", "A moderator marked the same short text from another author as spam.", holds=True)
    return None


def of_borrowed_approval(item: Item, labelled: LabelledText, model: Model, hold_from: float) -> Finding | None:
    """A moderator approved the words under one name, and they may be there only to carry another."""
    if not item.author_name or item.author_name == labelled.author_name:
        return None
    name = [Item(content=item.author_name, author_name=item.author_name)]
    if model.scores(name)[0] < hold_from:
        return None
    return Finding("name", "It repeats an approved text under a name that advertises something.", holds=True)


def of_known_spam(reading: Reading, spam_by_band: Mapping[int, Sequence[tuple[bytes, bool]]]) -> Finding | None:
    for band in reading.bands:
        for signature, linked in spam_by_band.get(band, ()):
            # Spammers wrap their links in innocent words, so those words without a link prove little.
            if (is_linked(reading) or not linked) and is_near_copy(reading.signature, signature):
                return Finding("label", "It is nearly the same as a text marked as spam.", shift=2.0, holds=True)
    return None


def of_author(record: Record, account: Account) -> Finding | None:
    if account.label == "spam":
        return Finding("author", "A moderator marked this account as fake.", shift=2.0, holds=True)
    text = f"Moderators marked {account.spam} of this author's submissions as spam and {account.ham} as not spam."
    standing = account.standing
    if standing.is_suspect or (standing.is_reliable and record.author_id):  # anyone can type a known e-mail address
        return Finding("author", text, shift=standing.shift, holds=standing.is_habitual_spammer)
    return None


def of_repeats(item: Item, reading: Reading, repeats: Repeats) -> Iterable[Finding]:
    if repeats.copies >= 2:
        text = (
            f"This text, or nearly this, was posted {repeats.copies} times before, on other pages or by other authors."
        )
        holds = repeats.copies >= (3 if is_linked(reading) else 4)
        yield Finding("copies", text, shift=min(2.0, math.log(repeats.copies)), holds=holds)
    elif repeats.copies_another and reading.own_words >= _COPIED_WORDS and links_away(item, reading):
        yield Finding("copies", "It copies another author's earlier text, and adds a link.", shift=2.0, holds=True)
    if (others := repeats.sharing_link) >= _SHARED_LINK and others > repeats.copies:
        text = f"The link on its author's name was posted by {others} other authors before, in other words."
        yield Finding("copies", text, shift=min(2.0, math.log(others)), holds=others >= _SHARED_LINK_HOLDS)
    for who, count, limit in (
        ("author is posting", repeats.by_account, _REVIEW_HASTE if item.kind == "review" else _HASTE),
        ("network is posting", repeats.by_network, _NETWORK_HASTE),
        ("text is being posted", repeats.by_text, _APPROVED_HASTE),
    ):
        if count >= limit:
            text = f"This {who} too fast: {count} others within {HASTE_SECONDS} seconds."
            yield Finding("pace", text, shift=1.0, holds=True)
            break
