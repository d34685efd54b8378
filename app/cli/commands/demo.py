"""`chaffwall demo`."""

import os
import secrets
import signal
import sys
import tempfile
from typing import Annotated

import typer

from chaffwall.cli.commands.serve import serve
from chaffwall.cli.site_option import ACTOR, open_as_owner
from chaffwall.demo import filling
from chaffwall.services.access import sites, users
from chaffwall.services.graph import status
from chaffwall.services.operations import jobs


def demo(port: Annotated[int, typer.Option(min=1, max=65535)] = 8001) -> None:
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
    db, owner = open_as_owner()
    site = owner.site
    password = secrets.token_urlsafe(12)
    users.add(db, owner, "demo", password, "owner")
    sites.change_settings(db, site, {"sample_rate": 0.03}, ACTOR)
    filling.fill(db, site)
    status.request_scan(db, site, ACTOR)
    jobs.request(db, site, "retrain", ACTOR)
    db.close()
    return password
