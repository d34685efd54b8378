"""Why a text scored as it did, in words for a moderator."""

from functools import lru_cache

from chaffwall.classifiers.item import Kind, Reason
from chaffwall.classifiers.text.cues import DESCRIPTIONS
from chaffwall.classifiers.text.folding import fold
from chaffwall.classifiers.text.reading import Reading
from chaffwall.classifiers.text.words import COMMON_WORDS, is_unspaced, split_words

NO_TEXT = Reason("ngrams", "There is no text or link to judge")
PADDING = Reason("ngrams", "One passage reads like spam, though the text around it does not")
_WORDS_NAMED = 3
FAINTEST_PULL = 0.1
_WORDS_SEARCHED = 400
_PUNCTUATION = "!\"#%&'()*+,-./:;<=>?[\\]^_`{|}~¡¿«»“”‘’…—。，！？、"


def words_reason(reading: Reading, pulls: list[float], kind: Kind, *, is_spam: bool) -> Reason:
    """`pulls` are the log odds that each of the reading's tokens adds."""
    named: list[str] = []
    for place in sorted(range(len(pulls)), key=pulls.__getitem__, reverse=is_spam):
        if (pulls[place] if is_spam else -pulls[place]) < FAINTEST_PULL:
            break
        token = reading.tokens[place]
        if (len(token) > 2 or not token.isascii()) and token not in named and token not in COMMON_WORDS:
            named.append(token)
            if len(named) == _WORDS_NAMED:
                break
    if not named:
        return Reason("ngrams", "Its wording resembles spam" if is_spam else "Nothing in its wording suggests spam")
    if not reading.plain.isascii():
        named = list(dict.fromkeys(_as_written(token, reading) for token in named))
    return Reason("bayes", f"Words typical of {'spam' if is_spam else f'legitimate {kind}s'}: {', '.join(named)}")


@lru_cache(maxsize=1 << 10)
def cues_reason(mask: int) -> Reason:
    found = "; ".join(description for bit, description in enumerate(DESCRIPTIONS) if mask >> bit & 1)
    return Reason("structure", f"Beyond its words: {found}")


@lru_cache(maxsize=64)
def waiting_reason(labels: int) -> Reason:
    if not labels:
        return Reason("ensemble", "The review models have enough labels, and wait for a retraining to promote them")
    return Reason("ensemble", f"The review models start after {labels} more labelled review{'s' * (labels > 1)}")


def written_words(plain: str) -> dict[str, list[str]]:
    """Each word as it stands in a text, with its tokens. In scripts without spaces, each pair of signs."""
    words: dict[str, list[str]] = {}
    for word in dict.fromkeys(chunk.strip(_PUNCTUATION) for chunk in plain.split()):
        tokens = split_words(fold(word))
        if any(map(is_unspaced, tokens)):
            pairs = (tokens[place : place + 2] for place in range(len(tokens)))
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
