"""`chaffwall wordpress-plugin`."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from chaffwall.errors import Refusal
from chaffwall.wordpress import package


def plugin(
    file: Annotated[
        Path | None,
        typer.Option("--zip", dir_okay=False, help="The file to write. Without it, the one-file plugin is printed."),
    ] = None,
) -> None:
    if file is None:
        sys.stdout.buffer.write(package.ONE_FILE_PLUGIN.read_bytes())
        print("This is the one-file plugin, which needs Akismet's. For the full one, give --zip FILE.", file=sys.stderr)
        return
    try:
        file.write_bytes(package.zipped())
    except OSError as error:
        raise Refusal(f"Cannot write {file}: {error.strerror}.") from None
    print(f"Wrote {file}. Upload it in WordPress, under Plugins, Add Plugin.")
