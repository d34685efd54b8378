"""`chaffwall wordpress-plugin`."""

import sys
from importlib.resources import files


def plugin() -> None:
    sys.stdout.buffer.write((files("chaffwall.akismet") / "wordpress" / "chaffwall.php").read_bytes())
