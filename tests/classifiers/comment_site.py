"""A simulated site whose spam sells things that the starter has never heard of."""

from random import Random

import numpy as np

from chaffwall.classifiers.item import Item
from chaffwall.classifiers.model import Model
from chaffwall.classifiers.text.reading import read
from chaffwall.classifiers.training.retraining import lessons_of, retrain

TALK = (
    "the a my our shelf glue corner oak plank sanded measured twice garden bench weekend clamp drill worked thanks "
    "photo step third screws paint dried slowly hinge drawer saw tried yesterday question about which did you use"
)
PITCH = "zorblax quillium vantrex frobnic glimmor plinth wexford drummel snarfle opaline brindle yarrow kestrel"


def comment(chance, *, spam, vocabulary=PITCH):
    words = chance.choices(TALK.split(), k=chance.randint(5, 12))
    words += chance.choices((vocabulary if spam else TALK).split(), k=4)
    chance.shuffle(words)
    return " ".join(words)


def labelled(count, *, seed=0, kind="comment", vocabulary=PITCH):
    chance = Random(seed)
    is_spam = np.arange(count) % 2 == 0
    items = [Item(kind, comment(chance, spam=spam, vocabulary=vocabulary)) for spam in is_spam]
    return items, is_spam


def assess(model, items):
    items = [Item(content=item) if isinstance(item, str) else item for item in items]
    return model.assess(items, read(items))


def scores(model, items):
    return np.array([found.score for found in assess(model, items)])


def accuracy(model, items, is_spam):
    return ((scores(model, items) >= 0.5) == is_spam).mean()


def trained_on(items, is_spam, *, use_starter=True):
    return retrain(Model(use_starter=use_starter), lessons_of(items, is_spam)).model
