"""Product names, nicknames and review text for simulated marketplaces. All of it is model-written."""

from random import Random

CATEGORIES = (
    ("kettle", "toaster", "blender", "frying pan", "coffee grinder"),
    ("headset", "keyboard", "webcam", "desk lamp", "monitor stand"),
    ("tent", "backpack", "head torch", "camping stove", "sleeping bag"),
    ("drill", "tool box", "spirit level", "work light", "glue gun"),
    ("yoga mat", "bike pump", "water bottle", "gym bag", "skipping rope"),
    ("speaker", "charger", "phone case", "power bank", "alarm clock"),
)
_BRANDS = ("Alder", "Brindle", "Corvo", "Dunmore", "Elkhorn", "Fenwick", "Gannet", "Halden", "Isola", "Juniper")
_NAMES = ("amber", "basil", "cedar", "dune", "ember", "fern", "grove", "heron", "indigo", "jasper", "kestrel", "linden")
_OPENINGS = (
    "Bought this {noun} for my {person}.",
    "I have had the {noun} for {count} weeks.",
    "This replaced an older {noun} after {count} years.",
    "My {person} suggested this {noun}.",
    "The {noun} arrived in {count} days.",
    "I compared {count} models before choosing this {noun}.",
    "We use the {noun} about {count} times a month.",
    "Picked the {noun} up in a sale.",
)
_PEOPLE = ("sister", "brother", "father", "mother", "neighbour", "partner", "daughter", "son", "flatmate", "colleague")
_PARTS = ("finish", "size", "weight", "packaging", "manual", "colour", "design", "price", "build", "delivery", "shape")
_PRAISE = ("excellent", "just right", "better than I expected", "spot on", "hard to fault", "very good", "a nice touch")
_BLAME = ("disappointing", "not as pictured", "worse than my last one", "poor", "a let-down", "annoying", "mediocre")
_HAPPY = ("Would buy again.", "No regrets so far.", "It does the job well.", "Glad I chose it.", "Recommended.", "")
_UNSURE = ("Fine for occasional use.", "It will do for now.", "However, it works.", "Average overall.", "")
_UNHAPPY = ("I returned it.", "Would not buy again.", "It stopped being useful quickly.", "Look elsewhere.", "")
_TERSE_PRAISE = ("Great!", "Works well.", "Love it!!", "As described, quick delivery, thank you.", "Good value.")
_TERSE_BLAME = ("Poor.", "Not for me.", "Broke quickly.", "Not as described.")
_HYPE = ("Best purchase ever", "Absolutely amazing quality", "Perfect in every single way", "Five stars, simply superb")
_SMEAR = ("Total waste of money", "Worst thing I ever bought", "Complete rubbish, stay away")
_URGES = ("everyone needs to know about this", "tell all your friends today", "trust me, you will thank me later")
_ENDINGS = ("!", "!!!", ".", "! Wow!", ". Really!")


def product_name(random: Random, category: int) -> tuple[str, str]:
    """A product's title, and the noun that its reviewers use."""
    noun = random.choice(CATEGORIES[category % len(CATEGORIES)])
    return f"{random.choice(_BRANDS)} {noun} {random.randrange(10, 1000)}", noun


def nickname(random: Random) -> str:
    return random.choice(_NAMES) + random.choice(("", "_", ".", " ")) + random.choice((*_NAMES, *"123456789"))


def considered_review(random: Random, noun: str, stars: int) -> str:
    """What a customer writes, and so also what a careful fraudster writes."""
    opening = random.choice(_OPENINGS).format(noun=noun, person=random.choice(_PEOPLE), count=random.randint(2, 9))
    first, second = random.sample(_PARTS, 2)
    one, two = random.choice(_PRAISE if stars >= 3 else _BLAME), random.choice(_PRAISE if stars >= 4 else _BLAME)
    detail = f"The {first} is {one} {'but' if stars == 3 else 'and'} the {second} is {two}."
    return f"{opening} {detail} {random.choice(_HAPPY if stars > 3 else _UNHAPPY if stars < 3 else _UNSURE)}".strip()


def terse_review(habit: int, stars: int) -> str:
    """The few words that one person leaves on everything."""
    phrases = _TERSE_PRAISE if stars > 3 else _TERSE_BLAME
    return phrases[habit % len(phrases)]


def scripted_review(random: Random, stars: int) -> str:
    return f"{random.choice(_HYPE if stars > 3 else _SMEAR)}, {random.choice(_URGES)}{random.choice(_ENDINGS)}"
