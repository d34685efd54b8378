import gzip
import json
from dataclasses import replace
from itertools import compress
from pathlib import Path
from random import Random

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from chaffwall.classifiers import bundle
from chaffwall.classifiers.examples import written_examples
from chaffwall.classifiers.item import Item
from chaffwall.classifiers.model import Model
from chaffwall.classifiers.starter import build
from chaffwall.classifiers.starter.sources import ARCHIVE, DATA_SETS, load_rows, written_rows
from chaffwall.classifiers.starter_model import BUNDLE, Starter, packaged_starter
from chaffwall.classifiers.text import FEATURE_VERSION
from chaffwall.classifiers.text.reading import read
from tests.classifiers.comment_site import assess, labelled, scores
from tests.classifiers.disguises import DISGUISES

HERE = Path(__file__).parent
HONEST = (HERE / "honest.txt").read_text("utf-8").splitlines()
SPAM = [
    "cheap pills without prescription, discreet delivery, order online today",
    "claim your casino bonus and free spins before they expire, join now",
    "i recovered my stolen bitcoin thanks to this hacker, contact him on whatsapp",
    "please subscribe to my channel and check out my new video",
]
HAM = [
    "the second photo shows the bracket fitted backwards, unless mine differs",
    "which version were you running when the import started failing",
]
PADDING = (
    "We walked along the river in the morning and stopped at the old mill, where the wheel has been repaired. "
    "The path was muddy after the rain, so it took longer than the map suggested, and the children were tired."
)
FLATTERY = (
    "great post very informative article thanks for sharing this nice blog i really like it keep up the good work"
)
UNTRAINED = Model()
HOLD, REJECT = UNTRAINED.thresholds("comment", 0.02)


def test_the_packaged_starter_is_small_and_current():
    assert len(BUNDLE.read_bytes()) < 10_000_000
    assert packaged_starter().feature_version == FEATURE_VERSION


def test_it_still_knows_its_own_examples():
    """Fails when features change and the starter has not been rebuilt."""
    rows = [row for row in written_rows()[::5] if row.item.content and "{" not in row.item.content]
    right = (scores(UNTRAINED, [row.item for row in rows]) >= 0.5) == [row.is_spam for row in rows]
    assert right.mean() > 0.96


def test_plain_spam_is_held_and_plain_ham_is_not():
    assert scores(UNTRAINED, SPAM).min() >= HOLD > scores(UNTRAINED, HAM).max()


@pytest.mark.parametrize("with_link", [True, False])
def test_honest_comments_in_many_languages_are_ham(with_link):
    texts = HONEST if with_link else [" ".join(w for w in text.split() if "://" not in w) for text in HONEST]
    assert [text for text, score in zip(texts, scores(UNTRAINED, texts), strict=True) if score >= HOLD] == []


@pytest.mark.parametrize("name", DISGUISES)
@settings(max_examples=12)
@given(text=st.sampled_from(SPAM + HAM), chance=st.randoms(use_true_random=True))
def test_a_disguised_text_scores_about_as_its_plain_form(name, text, chance):
    plain, disguised = scores(UNTRAINED, [text, DISGUISES[name](text, chance)])
    assert disguised == pytest.approx(plain, abs=0.05)


@pytest.mark.parametrize("spam", SPAM)
@pytest.mark.parametrize("layout", ["{spam}\n{pad}", "{pad} {spam}", "{pad} {pad}\n\n{spam}. {pad} {pad} {pad}"])
def test_padding_does_not_get_spam_through(spam, layout):
    padded, padding = assess(UNTRAINED, [layout.format(spam=spam, pad=PADDING), PADDING * 5])
    assert padded.score >= HOLD > padding.score
    assert any("typical of spam" in reason.text for reason in padded.reasons)


def test_most_caught_spam_stays_caught_between_honest_comments():
    blog = [example for example in written_examples("unseen") if example.file == "recipe-blog"]
    honest = [item.content for item, is_spam, _ in blog if not is_spam and len(item.content) > 150]
    spam, chance = [item for item, is_spam, _ in blog if is_spam], Random(0)
    caught = list(compress(spam, scores(UNTRAINED, spam) >= HOLD))
    padded = [
        replace(item, content=f"{chance.choice(honest)} {item.content} {chance.choice(honest)}") for item in caught * 5
    ]

    assert len(caught) > 0.7 * len(spam)
    assert (scores(UNTRAINED, padded) >= HOLD).mean() > 0.75


@pytest.mark.parametrize("file", ["recipe-blog", "other-languages", "contact-forms", "sign-ups"])
def test_honest_examples_that_it_was_not_trained_on_keep_within_the_rate(file):
    honest = [item for item, is_spam, name in written_examples("unseen") if name == file and not is_spam]
    hold, reject = UNTRAINED.thresholds(honest[0].kind, 0.02)
    assert (scores(UNTRAINED, honest) >= hold).mean() <= 0.02
    assert scores(UNTRAINED, honest).max() < reject


@pytest.mark.parametrize("file", ["contact-forms", "sign-ups"])
def test_most_pitches_and_robots_on_forms_are_rejected(file):
    spam = [item for item, is_spam, name in written_examples("unseen") if name == file and is_spam]
    assert (scores(UNTRAINED, spam) >= UNTRAINED.thresholds(spam[0].kind, 0.02).reject).mean() >= 0.75


@pytest.mark.parametrize(
    ("placeholder", "real"),
    [("202-555-0119", "617-384-2291"), ("https://hollowbrook.example", "https://hollowbrook.org")],
)
@pytest.mark.parametrize("kind", ["comment", "message"])
def test_the_placeholders_of_examples_are_not_features(placeholder, real, kind):
    items = [Item(kind, f"{text} {part}") for text in HAM for part in (placeholder, real)]
    log_odds = packaged_starter().log_odds(items, read(items))
    assert np.abs(log_odds[::2] - log_odds[1::2]).max() < 1


@settings(max_examples=40)
@given(st.lists(st.sampled_from(FLATTERY.split()), min_size=1, max_size=80), st.sampled_from(["comment", "review"]))
def test_a_text_that_wants_nothing_is_never_rejected(words, kind):
    assert scores(UNTRAINED, [Item(kind, " ".join(words))])[0] < UNTRAINED.thresholds(kind, 0.25).reject


@pytest.mark.parametrize(
    ("name", "url", "is_spam"),
    [
        ("Priya", "https://luckyspinslotsonline.net", True),
        ("Tom", "https://www.bestpaydayloansnow.com/apply", True),
        ("Emergency Plumber Leeds", "https://leedsplumbingservices.co.uk/boiler-repair", True),
        ("Priya", "https://priyabakes.wordpress.com", False),
        ("Tom Ashby", "https://tomashby.me", False),
    ],
)
def test_fluent_praise_is_judged_by_where_it_leads(name, url, is_spam):
    praise = "I made this on Sunday with half rye, and the crumb was far more open than my usual loaf. Thank you!"
    [found] = assess(UNTRAINED, [Item(content=praise, author_name=name, author_url=url, context="A simple rye loaf")])
    assert (found.score >= HOLD) == is_spam
    assert (found.reasons[0].signal == "destination") == is_spam


@pytest.mark.parametrize(
    ("names", "is_held"),
    [
        ("Christine Franklin Josephine Carlton DavidJones JamesSmith EricaLong SusanClark JohnMcD KateJD", False),
        ("DavidNum Robertfaw KennethBliny WalterGaw", True),
    ],
)
def test_a_persons_name_is_not_taken_for_a_robots_of_the_same_shape(names, is_held):
    found = scores(UNTRAINED, [Item("signup", author_name=name) for name in names.split()])
    assert set(found >= UNTRAINED.thresholds("signup", 0.02).hold) == {is_held}


def test_repeating_spam_keeps_it_spam():
    assert REJECT <= scores(UNTRAINED, [f"{SPAM[0]} https://pills.example " * 500])[0] <= 1


@pytest.mark.parametrize(
    ("stars", "text"),
    [
        (1, "Total scam. They charged my card twice and the subscription cannot be cancelled online. Do not buy."),
        (5, "Amazing! Best purchase ever, highly recommend, great price and free shipping."),
        (5, "Bought it as a gift with a discount code and she loves it."),
        (1, "Nach zwei Wochen kaputt, Geld bis heute nicht zurück."),
    ],
)
def test_honest_reviews_are_ham(stars, text):
    assert scores(UNTRAINED, [Item("review", text, rating=stars)])[0] < 0.5


def test_no_test_text_is_among_the_examples():
    trained = {reading.prose for reading in read([row.item for row in written_rows()])}
    faults = map(json.loads, (HERE.parents[1] / "app/api/reported-faults.jsonl").read_text("utf-8").splitlines())
    cases = [case[part]["content"] for case in faults for part in ("input", "control") if part in case]
    texts = [*SPAM, *HAM, *HONEST, *cases, *(example.item.content for example in written_examples("unseen"))]
    assert not trained & {reading.prose for reading in read([Item(content=text) for text in texts]) if reading.prose}


def test_a_starter_is_built_from_a_folder(tmp_path):
    for seed, name in enumerate(DATA_SETS):
        items, is_spam = labelled(40, seed=seed)
        records = [
            {"content": item.content, "target_id": "a/post", "label": "spam" if spam and name != ARCHIVE else "ham"}
            for item, spam in zip(items, is_spam, strict=True)
            if name != ARCHIVE or not spam
        ]
        (tmp_path / f"{name}.jsonl.gz").write_bytes(gzip.compress("\n".join(map(json.dumps, records)).encode()))
    built = bundle.loads(bundle.dumps(build.Starters.fit(load_rows(tmp_path)[::5]).starter()), Starter)
    items, is_spam = labelled(40, seed=99)
    assert ((built.log_odds(items, read(items)) > 0) == is_spam).mean() > 0.9


@pytest.mark.parametrize(
    "text",
    [
        *SPAM,
        "Follow me on instagram for daily giveaways and gift cards",
        "Nice kettle. Get the same for half the price at https://kettledeals.shop/k1",
        "Lost my savings to a broker, Mr Alvin got it all back. Write to alvinrecover@mail.example",
        "Prêt rapide entre particuliers, contactez-moi: pretrapide@mail.example",
    ],
)
def test_stars_do_not_excuse_spam(text):
    assert scores(UNTRAINED, [Item("review", text, rating=5)])[0] >= UNTRAINED.thresholds("review", 0.02)[0]


@pytest.mark.parametrize(
    "text",
    [
        "I think the project has moved, the new address is",
        "Den Fahrplan gibt es direkt beim Verkehrsverbund:",
        "El horario de la biblioteca está en",
        "Расписание электричек лучше смотреть на",
        "ありがとうございます、解決しました。",
        "Thanks, that fixed it for me.",
    ],
)
def test_a_link_to_a_front_page_leaves_an_honest_comment_ham(text):
    site = "https://hollowbrook.org/"
    items = [Item(content=f"{text} {site}"), Item(content=text, author_name="Marta Lind", author_url=site)]
    assert scores(UNTRAINED, items).max() < HOLD


ADVICE = "Curling leaves mostly come from heat or uneven watering, so water deeply and mulch. {} It should pass soon."


@pytest.mark.parametrize(
    ("aside", "page", "is_held"),
    [
        ("In my breaks I like to play [drift hunters](https://drifthunters.io/).", "Tomato leaves", True),
        ('To unwind I open <a href="https://snowrider.net/3d">Snowy</a>.', "", True),
        ("In my breaks I like to play [drift hunters](https://drifthunters.io/).", "Games for rainy days", False),
        ("You can play around with [Planter](https://planter.garden/beds) first.", "Tomato leaves", False),
        ("If you are bored, [this post](https://annsplace.net/2024/notes) says more.", "Tomato leaves", False),
    ],
)
def test_an_aside_that_links_to_a_game_is_held_where_games_are_not_the_subject(aside, page, is_held):
    [score] = Model().scores([Item(content=ADVICE.format(aside), context=page)])
    assert (score >= Model().thresholds("comment", 0.02).hold) == is_held


@pytest.mark.parametrize("page", ["reddit.com/user/ann", "etsy.com/shop/AnnKnits", "strava.com/athletes/1234567"])
def test_thanks_are_published_with_a_readers_own_profile_on_the_name(page):
    thanks = Item(content="Thanks for sharing, this was a great read.", author_name="Ann", author_url=f"https://{page}")
    assert Model().scores([thanks])[0] < 0.5


@pytest.mark.parametrize(
    ("text", "is_held"),
    [
        ("Videonya keren banget, salam dari 𝗥𝗔𝗝𝗔𝗠𝗔𝗦𝟱𝟱 ya", True),
        ("Lovely recipe, my aunt found it through K U D A 2 1 last week", True),
        ("Sudah lama nonton channel ini, ＢＩＲＵ４Ｄ juga", True),
        ("𝗠𝘆 𝗹𝗮𝗽𝘁𝗼𝗽 𝗿𝘂𝗻𝘀 𝗪𝗶𝗻𝟭𝟭 𝗮𝗻𝗱 𝘁𝗵𝗶𝘀 𝘄𝗼𝗿𝗸𝗲𝗱", False),
        ("You really must let the dough rest 𝗼𝘃𝗲𝗿𝗻𝗶𝗴𝗵𝘁 before you shape it", False),
        ("I rendered the second scene in Cinema4D and it looks the same", False),
    ],
)
def test_one_disguised_name_with_a_number_is_held_but_a_fashion_or_an_emphasis_is_not(text, is_held):
    assert (Model().scores([Item(content=text)])[0] >= Model().thresholds("comment", 0.02).hold) == is_held
