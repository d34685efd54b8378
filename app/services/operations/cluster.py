"""Where joblib sends heavy work: a Dask cluster if one is configured, else this machine. The results are the same."""

import logging
import signal
from collections.abc import Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager
from typing import Any

from chaffwall.errors import Refusal, Unavailable
from chaffwall.settings import Settings

log = logging.getLogger(__name__)

_CONNECT_SECONDS = 10
_WORKER_SECONDS = 20


@contextmanager
def spreading(settings: Settings, processes: int = 1) -> Iterator[None]:
    """Call on the main thread. A cluster that is down must not stop retraining, so `processes` then do the work."""
    from joblib import parallel_config

    client = _connect(settings.dask_scheduler) if settings.dask_scheduler else None
    if client is None:
        with parallel_config(n_jobs=processes):
            yield
        return
    with client, _watched(client), parallel_config(backend="dask", client=client, n_jobs=-1):
        yield


def _connect(address: str) -> Any:
    try:
        import distributed
    except ImportError:
        raise Refusal("CHAFFWALL_DASK_SCHEDULER needs Dask: install chaffwall[cluster].") from None
    dask: Any = distributed
    try:
        client = dask.Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except ValueError:
        raise Refusal("CHAFFWALL_DASK_SCHEDULER: expected an address such as tcp://HOST:8786.") from None
    except OSError:
        log.warning("The Dask scheduler does not answer, so this machine does the work")
        return None
    try:
        client.wait_for_workers(1, timeout=_WORKER_SECONDS)
    except TimeoutError:
        log.warning("The Dask cluster has no worker, so this machine does the work")
        client.close()
        return None
    return client


@contextmanager
def _watched(client: Any) -> Iterator[None]:
    """joblib would wait for ever for a task that Dask has given up on, or that it never took."""
    failure = Unavailable("The Dask cluster failed during the work. Try again.")

    def check(*_: object) -> None:
        if client.status != "running" or any(task.status == "error" for task in list(client.futures.values())):
            signal.setitimer(signal.ITIMER_REAL, 0)
            raise failure

    before = signal.signal(signal.SIGALRM, check)
    signal.setitimer(signal.ITIMER_REAL, 1, 1)
    try:
        yield
    except CancelledError:
        raise failure from None
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
        signal.signal(signal.SIGALRM, before)
