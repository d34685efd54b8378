"""`chaffwall demo`."""

import os
import secrets
import signal
import sys
import tempfile
from typing import Annotated

import typer

from chaffwall.cli.commands.serve import serve

commands = typer.Typer()


@commands.command()
def demo(port: Annotated[int, typer.Option(min=1, max=65535)] = 8001) -> None:
    """Serve a throwaway site full of simulated comments and reviews. Your own data is not touched."""
    for name in [name for name in os.environ if name.upper().startswith("CHAFFWALL_")]:
        del os.environ[name]
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))  # so that the folder is deleted
    with tempfile.TemporaryDirectory(prefix="chaffwall-demo-") as folder:
        os.environ["CHAFFWALL_DATA_DIR"] = folder
        print("Simulating a site's comments and reviews.", file=sys.stderr, flush=True)
        password = _prepare()
        print(
            f"Open http://127.0.0.1:{port}/console and sign in as\n\n    demo\n    {password}\n\n"
            "The rings appear once the first scan ends. Ctrl-C stops the demo and deletes all of it.\n"
        )
        serve(port=port)


def _prepare() -> str:
    from chaffwall.cli.site_option import ACTOR, open_site
    from chaffwall.demo import filling
    from chaffwall.services.access import keys, sites, users
    from chaffwall.services.graph import status
    from chaffwall.services.operations import jobs

    db, site = open_site()
    password = secrets.token_urlsafe(12)
    users.add_owner(db, keys.Caller(site, "admin", ACTOR, every_site=True), "demo", password)
    sites.change_settings(db, site, {"sample_rate": 0.03}, ACTOR)
    filling.fill(db, site)
    status.request_scan(db, site, ACTOR)
    jobs.request(db, site, "retrain", ACTOR)
    db.close()
    return password
