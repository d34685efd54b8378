"""Evidence beyond words: each cue is one bit, with the words in which a moderator is told of it."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

DESCRIPTIONS: list[str] = []
SIGNS: list[int] = []  # 1 where a cue may only count towards spam, -1 only against, 0 where a site's labels decide


def _cue(description: str, sign: int = 1) -> int:
    DESCRIPTIONS.append(description)
    SIGNS.append(sign)
    return 1 << (len(DESCRIPTIONS) - 1)


LINK = _cue("a link to another site")
SEVERAL_LINKS = _cue("links to several sites")
MANY_LINKS = _cue("five links or more")
WORDED_LINK = _cue("a link behind words")
KEYWORD_LINK = _cue("keywords as a link's text")
BLANK_LINK = _cue("a link on a picture or on nothing")
CLOSING_LINK = _cue("a worded link tacked on at the end")
LITTLE_BUT_LINKS = _cue("little text beside its links")
HTML_LINK = _cue("a link written in HTML")
FORUM_MARKUP = _cue("forum link markup")
MIXED_MARKUP = _cue("links in several kinds of markup")
REPEATED_LINK = _cue("the same address more than once")
HOME_PAGE_LINK = _cue("a link to a site's front page")
SHORTENER = _cue("a shortened link")
CHEAP_DOMAIN = _cue("a kind of address that spammers favour")
BROKEN_ADDRESS = _cue("an address broken up to pass filters")
REFERRAL = _cue("a referral link")
REFERENCE_LINK = _cue("links only to well-known reference sites", -1)
SELF_LINK = _cue("a link that repeats the author's name or site")

PHONE = _cue("a phone number")
MESSENGER = _cue("a messenger contact")
EMAIL = _cue("an e-mail address")

AUTHOR_LINK = _cue("a link on the author's name")
DEEP_AUTHOR_LINK = _cue("an author link that points deep into a site")
PROFILE_AUTHOR_LINK = _cue("an author link to a forum profile or a numbered page")
PERSONAL_AUTHOR_LINK = _cue("an author link that looks like a personal site", -1)
LONG_AUTHOR_DOMAIN = _cue("an author link whose domain is a string of keywords")
KEYWORD_NAME = _cue("keywords in place of a name")
ADDRESS_NAME = _cue("a web address in place of a name")
GENERATED_NAME = _cue("a name that looks generated")
RUN_ON_NAME = _cue("a name made of words run together")

OFF_TOPIC = _cue("no word in common with the page")
ON_TOPIC = _cue("words in common with the page", -1)
ROBOT_BREAKS = _cue("line breaks in mid-sentence, as posting robots leave them")
ROBOT_SPACING = _cue("lines padded with spaces, as posting robots leave them")
CLIPPED_QUOTE = _cue("a clipped quotation, as in a trackback")
CODE = _cue("code or a quotation", -1)
QUESTION = _cue("a question", -1)
MONEY = _cue("a sum of money")
SHOUTING = _cue("capital letters throughout")

ANY_LINK = _cue("a link of any sort", 0)
PLAIN_REVIEW = _cue("a review with no link or contact", 0)
DISGUISE = _cue("styled, look-alike or invisible characters", 0)
BROKEN_WORDS = _cue("words broken up by spaces or signs", 0)
NUMBERED_WORD = _cue("a word that ends in digits", 0)
LOWER_CASE = _cue("no capital letters", 0)
UNFINISHED = _cue("no closing punctuation", 0)
VERY_SHORT = _cue("a very short text", 0)
SHORT = _cue("a short text", 0)
LONG = _cue("a long text", 0)
VERY_LONG = _cue("a very long text", 0)
REVIEW_CONTACT = _cue("a link or a contact in a review")


VICE_ADDRESS = _cue("a name or address that advertises gambling, pills or adult content")
TRADE_AUTHOR_LINK = _cue("a business behind the author's name")
TRADE_LINK = _cue("a link to a business")
TRADE_NAME = _cue("a business in place of a name")
SELLING_ADDRESS = _cue("sales words in a name or address")
BLOG_ADDRESS = _cue("an address like a personal blog's", -1)
BLOGGER_NAME = _cue("a name followed by its blog's", -1)
UNRELATED_LINK = _cue("a link that has nothing to do with the text around it")
RELATED_LINK = _cue("a link on the subject", -1)
FRAME = _cue("another site's page in a frame")
BRAND = _cue("a brand in styled capitals or with lucky numbers")
DISGUISED_PHONE = _cue("a phone number written to pass filters")
DOTTED_EMAIL = _cue("an e-mail address with dots strewn in it")
TRADE_EMAIL = _cue("an e-mail address that advertises")

HIDDEN_LINK = _cue("a link that readers cannot see")
RANDOM_TEXT = _cue("random letters in place of a text")
RANDOM_NAME = _cue("random letters in place of a name")
PROBE = _cue("a vulnerability scanner's probe")
MENTION_FLOOD = _cue("a flood of mentions with hardly a word")
NAME_PITCH = _cue("an advertisement in place of a name")

SLIPPED_LINK = _cue("keywords that link to an unrelated site's front page")
GAME_ASIDE = _cue("an aside that links to an unrelated game")
DISGUISED_BRAND = _cue("a disguised name like a gambling site's")

CUE_COUNT = len(DESCRIPTIONS)
CONTACT = LINK | AUTHOR_LINK | PHONE | MESSENGER | EMAIL
WAY_OUT = LINK | MESSENGER | EMAIL  # a phone number in a review is mostly the seller's own
DISGUISES = DISGUISE | BROKEN_WORDS
EVIDENCE = sum(1 << bit for bit, sign in enumerate(SIGNS) if sign)
GIVEAWAYS = (
    HIDDEN_LINK | RANDOM_TEXT | PROBE | MENTION_FLOOD | NAME_PITCH | DISGUISED_PHONE | GAME_ASIDE | DISGUISED_BRAND
)
"""Each is enough to hold a submission, whatever its words."""
OF_NAME = KEYWORD_NAME | ADDRESS_NAME | GENERATED_NAME | RUN_ON_NAME | TRADE_NAME | RANDOM_NAME | NAME_PITCH
WANTS_SOMETHING = CONTACT | BRAND | TRADE_NAME | ADDRESS_NAME | NAME_PITCH | VICE_ADDRESS | TRADE_EMAIL
"""Without one of these, a comment has nothing to gain by being published."""

_BYTES = -(-CUE_COUNT // 8)


def cue_table(masks: Sequence[int]) -> NDArray[np.uint8]:
    """A row of zeros and ones for each mask."""
    octets = np.frombuffer(b"".join([mask.to_bytes(_BYTES, "little") for mask in masks]), np.uint8)
    return np.unpackbits(octets.reshape(-1, _BYTES), axis=1, count=CUE_COUNT, bitorder="little")
