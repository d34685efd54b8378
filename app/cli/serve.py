"""`chaffwall serve` and `chaffwall worker`."""

import gc
import os
import signal
import sys
import threading
from contextlib import nullcontext
from typing import TYPE_CHECKING, Annotated

import typer

from app.errors import Refusal

if TYPE_CHECKING:
    from starlette.types import ASGIApp

commands = typer.Typer()


@commands.command()
def serve(
    host: Annotated[str, typer.Option(help="The address to listen on.")] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=1, max=65535)] = 8000,
    workers: Annotated[int, typer.Option(min=1, help="Serving processes.")] = 1,
) -> None:
    """Run the API, the console and background jobs."""
    # Serving multiplies tiny matrices, where a pool of BLAS threads only spins.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    import uvicorn

    from app.jobs.worker import Worker
    from app.services import keys
    from app.services.startup import open_database
    from app.settings import load_settings

    settings = load_settings()
    db = open_database(settings)
    _greet(host, port, keys.issue_first(db, settings), settings.admin_key is not None)
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))  # uvicorn raises it again once it has drained
    with Worker(db, settings).working() if settings.job_slots else nullcontext():
        uvicorn.run(
            "app.cli.serve:application",
            factory=True,
            host=host,
            port=port,
            workers=workers,
            access_log=False,
            server_header=False,
            ws="none",
            lifespan="on",
            timeout_graceful_shutdown=30,
        )


@commands.command()
def worker() -> None:
    """Run background jobs only, beside any number of servers and other workers."""
    from app.jobs.worker import Worker
    from app.services.startup import open_database
    from app.settings import load_settings

    settings = load_settings()
    if not settings.job_slots:
        raise Refusal("CHAFFWALL_JOB_SLOTS is 0, so this worker would run no job.")
    stop = threading.Event()
    for ending in (signal.SIGINT, signal.SIGTERM):
        signal.signal(ending, lambda *_: stop.set())
    with Worker(open_database(settings), settings).working():
        print("Waiting for jobs.", file=sys.stderr, flush=True)
        stop.wait()


def application() -> "ASGIApp":
    from app.main import create_app

    app = create_app()
    # What was imported lives for ever, and requests leave few cycles: looking for them less often saves pauses.
    gc.freeze()
    gc.set_threshold(20_000)
    return app


def _greet(host: str, port: int, new_key: str | None, key_in_environment: bool) -> None:
    reachable = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
    url = f"http://[{reachable}]:{port}" if ":" in reachable else f"http://{reachable}:{port}"
    if new_key:
        print(f"Your admin key, shown only this once:\n\n    {new_key}\n")
    key = new_key or ("$CHAFFWALL_ADMIN_KEY" if key_in_environment else "YOUR_KEY")
    print(
        f"Judge a comment:\n\n"
        f'    curl {url}/v1/comments -H "Authorization: Bearer {key}" -H "Content-Type: application/json" '
        f"""-d '{{"content": "Thanks, the second step fixed it."}}'\n\n"""
        f"The console is at {url}/console and the API's description at {url}/docs\n",
        flush=True,
    )
