"""The terms under which a submission is found, and those that a query asks for."""

import logging
from itertools import chain, pairwise

from xxhash import xxh3_64_intdigest

from chaffwall.classifiers.text.disguises.folding import fold
from chaffwall.classifiers.text.disguises.letters import compatible
from chaffwall.classifiers.text.markup import strip_markup
from chaffwall.classifiers.text.words import is_unspaced, split_words

log = logging.getLogger(__name__)

_IDS = ("author_id", "target_id", "external_id", "device_id")
SEARCHED = ("content", "title", "author_name", "author_url", *_IDS)
_MOST_PAIRED = 25_000  # signs; each pair can be a row of the index
_UNPAIRED = " unpaired"  # the term of a longer text, in which signs are found in any order. No word has a space.


def terms_of(content: str | None, *others: str | None) -> set[str]:
    """For the `SEARCHED` fields: their words as written and with disguises and accents taken off.

    A text that cannot be read is found by its ids alone. Raising would stop the index, and the text's deletion.
    """
    try:
        return _terms_of(content, others)
    except Exception:
        log.exception("A text could not be read, so a search finds it only by its ids")
        return set(split_words(_lower("\n".join(filter(None, others[-len(_IDS) :])))))


def _terms_of(content: str | None, others: tuple[str | None, ...]) -> set[str]:
    plain, anchors = strip_markup(content or "")
    text = "\n".join([plain, *(anchor.url for anchor in anchors), *filter(None, others)])
    terms: set[str] = set()
    for form in {_lower(text), fold(text)}:
        words = split_words(form)
        terms.update(words)
        if not form.isascii():
            terms.update(_pairs(words) if len(words) <= _MOST_PAIRED else [_UNPAIRED])
    return terms


def query_terms(query: str) -> list[set[str]]:
    """As it was typed and, where that differs, with its accents taken off: either may be how the author wrote it."""
    spellings = []
    for form in (_lower(query), fold(query)):
        chunks = [split_words(chunk) for chunk in form.split()]
        words, pairs = set(chain.from_iterable(chunks)), set(chain.from_iterable(map(_pairs, chunks)))
        for terms in (words | pairs, words | {_UNPAIRED}) if pairs else (words,):
            if terms and terms not in spellings:
                spellings.append(terms)
    return spellings


def id_terms(external_id: str) -> set[str]:
    """Terms that every submission with this id has, even one whose text could not be read."""
    return set(split_words(_lower(external_id)))


def term_id(term: str) -> int:
    return xxh3_64_intdigest(term.encode()) - (1 << 63)


def _lower(text: str) -> str:
    return compatible(text).casefold()


def _pairs(words: list[str]) -> list[str]:
    """In scripts without spaces each sign is a word, and pairs keep them in order."""
    return [one + two for one, two in set(pairwise(words)) if is_unspaced(one) and is_unspaced(two)]
