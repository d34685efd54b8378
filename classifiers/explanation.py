"""Why a text scored as it did, in words for a moderator."""

from collections.abc import Mapping
from functools import lru_cache
from typing import NamedTuple

from chaffwall.classifiers.item import Reason
from chaffwall.classifiers.probability import Floats
from chaffwall.classifiers.text import cues
from chaffwall.classifiers.text.destination import Destination
from chaffwall.classifiers.text.disguises.folding import fold
from chaffwall.classifiers.text.reading import Reading
from chaffwall.classifiers.text.words import COMMON_WORDS, is_unspaced, split_words

NO_TEXT = Reason("ngrams", "There is no text or link to judge")
NOTHING_SUSPECT = Reason("ngrams", "Nothing in it suggests spam")
_PADDING = Reason("ngrams", "One passage reads like spam, though the text around it does not")
_SAID_OF_DESTINATION = cues.LINK | cues.AUTHOR_LINK | cues.TRADE_LINK | cues.TRADE_AUTHOR_LINK | cues.VICE_ADDRESS
_WORDS_NAMED = 3
FAINTEST_PULL = 0.1
_WORDS_SEARCHED = 400
_LONGEST_RUN = 5_000  # of signs without a space
_PUNCTUATION = "!\"#%&'()*+,-./:;<=>?[\\]^_`{|}~¡¿«»“”‘’…—。，！？、"


class Evidence(NamedTuple):
    reading: Reading
    pulls: Floats  # the log odds that each of its tokens adds
    cues: int  # those worth naming
    destination: Destination
    is_padded: bool


def text_reasons(found: Evidence, signals: Mapping[str, float | None]) -> list[Reason]:
    """Why a submission is suspect, the strongest first."""
    reasons, mask = [], found.cues
    if (signals["destination"] or 0) >= 0.5 and (reason := _destination_reason(found.destination)):
        reasons.append(reason)
        mask &= ~_SAID_OF_DESTINATION
    has_suspect_words = found.reading.tokens and max(signals["bayes"] or 0, signals["ngrams"] or 0) > 0.4
    if found.is_padded or has_suspect_words or not (reasons or mask):
        first = (signals["ngrams"] or 0) > (signals["destination"] or 0)
        reasons.insert(0 if first else len(reasons), _words_reason(found.reading, found.pulls))
    if mask:
        reasons.insert(0 if mask & cues.GIVEAWAYS else len(reasons), _cues_reason(mask))
    return [*reasons, _PADDING] if found.is_padded else reasons


def _destination_reason(destination: Destination) -> Reason | None:
    where = f"leads to {destination.domain}" if destination.domain else ""
    if word := destination.advertised:
        advertises = f"advertises {word.subject} (“{word.word}”)"
        return Reason("destination", f"It {where}, and {advertises}" if where else f"Its author's name {advertises}")
    return Reason("destination", f"It {where}, an address like those that spam leads to") if where else None


def _words_reason(reading: Reading, pulls: Floats) -> Reason:
    named: list[str] = []
    telling = (pulls >= FAINTEST_PULL).nonzero()[0]
    for place in telling[(-pulls[telling]).argsort(kind="stable")].tolist():
        if len(named) == _WORDS_NAMED:
            break
        token = reading.tokens[place]
        if (len(token) > 2 or not token.isascii()) and token not in named and token not in COMMON_WORDS:
            named.append(token)
    if not named:
        return Reason("ngrams", "It resembles spam")
    if not reading.plain.isascii():
        named = list(dict.fromkeys(_as_written(token, reading) for token in named))
    return Reason("bayes", f"Words typical of spam: {', '.join(named)}")


@lru_cache(maxsize=1 << 10)
def _cues_reason(mask: int) -> Reason:
    mask = mask & cues.GIVEAWAYS or mask
    found = "; ".join(description for bit, description in enumerate(cues.DESCRIPTIONS) if mask >> bit & 1)
    return Reason("structure", f"It has {found}")


def written_words(plain: str) -> dict[str, list[str]]:
    """Each word as it stands in a text, with its tokens. In scripts without spaces, each pair of signs."""
    words: dict[str, list[str]] = {}
    for word in dict.fromkeys(chunk.strip(_PUNCTUATION) for chunk in plain.split()):
        tokens = split_words(fold(word))
        if any(map(is_unspaced, tokens)):
            pairs = (tokens[place : place + 2] for place in range(min(len(tokens), _LONGEST_RUN)))
            words |= {"".join(pair): pair for pair in pairs if len(word) < 200 or len(words) < _WORDS_SEARCHED}
        elif tokens:
            words[word] = tokens
    return words


def _as_written(token: str, reading: Reading) -> str:
    if is_unspaced(token):
        place = reading.prose.index(token)
        pair = reading.prose[place : place + len(token) + 1]
        return pair if is_unspaced(pair[-1]) else token
    if token in reading.plain.casefold():
        return token
    for chunk in reading.plain.split(maxsplit=_WORDS_SEARCHED)[:_WORDS_SEARCHED]:
        if not chunk.isascii() and len(chunk) < 60 and token in fold(chunk):
            return chunk.strip(_PUNCTUATION)
    return token


def waiting_reason(labels: int) -> Reason:
    if not labels:
        return Reason("ensemble", "The review models have enough labels, and wait for a retraining to promote them")
    return Reason("ensemble", f"The review models start after {labels} more labelled review{'s' * (labels > 1)}")
