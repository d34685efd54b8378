"""`chaffwall serve` and `chaffwall worker`."""

import ctypes
import gc
import logging
import multiprocessing
import os
import signal
import sys
import tempfile
import threading
import time
from contextlib import ExitStack
from pathlib import Path
from typing import Annotated

import typer
from starlette.types import ASGIApp

from chaffwall import garbage, logs
from chaffwall.errors import Refusal
from chaffwall.settings import Settings, load_settings

log = logging.getLogger(__name__)

_TRIM_SECONDS = 5
_MEMORY_FOLDER = Path("/dev/shm")  # a mapped file on a full disk kills the process that writes to it


def serve(
    host: Annotated[str, typer.Option(help="The address to listen on.")] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=1, max=65535)] = 8000,
    workers: Annotated[int, typer.Option(min=1, help="Serving processes.")] = 1,
) -> None:
    # Serving multiplies tiny matrices, where a pool of BLAS threads only spins. NumPy reads this on import.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    import uvicorn

    from chaffwall.api.http_protocol import BoundedProtocol
    from chaffwall.cli.site_option import open_and_name
    from chaffwall.jobs.worker import Worker
    from chaffwall.services.access import keys
    from chaffwall.services.operations.leftovers import clear_and_close

    settings = _start_up()
    db = open_and_name(settings, log.info)
    _greet(host, port, keys.issue_first(db, settings), settings.admin_key is not None)
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))  # uvicorn raises it again once it has drained
    with ExitStack() as stack:
        stack.callback(clear_and_close, db, settings)
        os.environ.pop("PROMETHEUS_MULTIPROC_DIR", None)
        if workers > 1:
            parent = _MEMORY_FOLDER if os.access(_MEMORY_FOLDER, os.W_OK) else None
            counts = tempfile.TemporaryDirectory(prefix="chaffwall-metrics-", dir=parent)
            os.environ["PROMETHEUS_MULTIPROC_DIR"] = stack.enter_context(counts)
        if settings.job_slots:
            stack.enter_context(Worker(db, settings).working())
        uvicorn.run(
            "chaffwall.cli.commands.serve:application",
            factory=True,
            host=host,
            port=port,
            workers=workers,
            http=BoundedProtocol,
            log_config=None,
            access_log=False,
            proxy_headers=False,  # it would trust every local program
            server_header=False,
            ws="none",
            lifespan="on",
            timeout_graceful_shutdown=30,
            timeout_worker_healthcheck=30,
        )


def worker() -> None:
    from chaffwall.cli.site_option import open_and_name
    from chaffwall.jobs.worker import Worker
    from chaffwall.services.operations.leftovers import clear_and_close

    settings = _start_up()
    if not settings.job_slots:
        raise Refusal("CHAFFWALL_JOB_SLOTS is 0, so this worker would run no job.")
    stop = threading.Event()
    for ending in (signal.SIGINT, signal.SIGTERM):
        signal.signal(ending, lambda *_: stop.set())
    db = open_and_name(settings, log.info)
    with Worker(db, settings).working():
        log.info("Waiting for jobs")
        stop.wait()
    clear_and_close(db, settings)


def application() -> ASGIApp:
    from chaffwall.main import create_app

    settings = load_settings()
    logs.configure(settings.log_level)
    threading.Thread(target=_stop_with_supervisor, daemon=True).start()
    threading.Thread(target=_return_freed_memory, daemon=True).start()
    app = create_app(settings)
    gc.freeze()  # what was imported lives for ever
    gc.set_threshold(garbage.ALLOCATIONS)
    return app


def _start_up() -> Settings:
    settings = load_settings()
    logs.configure(settings.log_level)
    known = {f"CHAFFWALL_{name.upper()}" for name in Settings.model_fields}
    for name in sorted(os.environ.keys() - known):
        if name.startswith("CHAFFWALL_") and "_TEST_" not in name:
            log.warning("%s is not a setting, so it is ignored", name)
    return settings


def _stop_with_supervisor() -> None:
    """Workers that outlived a killed supervisor would keep its port from the next one."""
    if supervisor := multiprocessing.parent_process():
        supervisor.join()
        os.kill(os.getpid(), signal.SIGTERM)


def _return_freed_memory() -> None:
    """glibc keeps what replaced models and large requests have freed, a tenth of a busy worker's memory."""
    while trim := getattr(ctypes.CDLL(None), "malloc_trim", None):
        time.sleep(_TRIM_SECONDS)
        trim(0)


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
