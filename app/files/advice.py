"""What to do about a file that is read wrongly. Messages name the command's options; the console has menus instead."""

NAME_TEXT = "Name it with --map content=COLUMN"
NAME_TEXT_FIELD = "Name it with --map content=NAME"
NO_TEXT = "give --map content= if there is none"
READ_COLUMN = "--map FIELD=COLUMN reads one"
GIVE_DATE_ORDER = "Give --date-order dmy or --date-order mdy"
GIVE_ENCODING = "give --encoding"
GIVE_SPAM_VALUES = "--spam-value names the values that mean spam"
GIVE_SPAM_AS_SPAM = "give --spam-value spam"

_ON_THE_PAGE = {
    **dict.fromkeys((NAME_TEXT, NAME_TEXT_FIELD), "Choose “Text” in that column's menu"),
    NO_TEXT: "go on without if there is none",
    READ_COLUMN: "a column's menu says what to read it as",
    GIVE_DATE_ORDER: "Choose the order of dates below",
    GIVE_ENCODING: "choose the encoding below",
    GIVE_SPAM_VALUES: "tick the values that mean spam below",
    GIVE_SPAM_AS_SPAM: "tick “spam” below",
}


def on_the_page(message: str) -> str:
    for for_the_command, for_the_page in _ON_THE_PAGE.items():
        message = message.replace(for_the_command, for_the_page)
    return message
