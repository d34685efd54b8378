"""`chaffwall wordpress-plugin`."""

import sys
from importlib.resources import files

import typer

commands = typer.Typer()


@commands.command()
def wordpress_plugin() -> None:
    """Print the plugin that points WordPress at Chaffwall. Save it as wp-content/mu-plugins/chaffwall.php."""
    sys.stdout.buffer.write((files("chaffwall.akismet") / "wordpress" / "chaffwall.php").read_bytes())
