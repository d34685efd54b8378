"""Tables for `bytes.translate` that reduce UTF-8 text to a few classes of sign, for quick searches."""


def outline_table(classes: dict[str, str], *, wide: str) -> bytes:
    """Each class's characters become its key, bytes beyond ASCII become `wide`, and all else a space."""
    table = bytearray(b" " * 128 + wide.encode() * 128)
    for sign, members in classes.items():
        for member in members:
            table[ord(member)] = ord(sign)
    return bytes(table)
