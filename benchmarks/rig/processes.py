"""Starts programs, and adds up what they cost."""

import os
import resource
import socket
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple, TypeVar

import psutil

T = TypeVar("T")


class Cost(NamedTuple):
    seconds: float
    cpu_seconds: float
    megabytes: float


def has_only_loopback() -> bool:
    return not any(
        address.family == socket.AF_INET
        for name, addresses in psutil.net_if_addrs().items()
        if name != "lo"
        for address in addresses
    )


def enter_loopback_namespace() -> None:
    """Runs this program again where there is no network but loopback. It needs root."""
    if not has_only_loopback():
        os.execvp("unshare", ["unshare", "--net", sys.executable, *sys.orig_argv[1:]])
    subprocess.run(["ip", "link", "set", "lo", "up"], check=True)


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return int(listener.getsockname()[1])


def wait_until(condition: Callable[[], T], seconds: float = 300) -> T:
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        if time.monotonic() > deadline:
            raise TimeoutError(f"Waited {seconds} seconds in vain.")
        time.sleep(0.05)
    return value


def listens(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


@contextmanager
def running(
    command: Sequence[str], log: Path, *, variables: Mapping[str, str] | None = None, user: str | None = None
) -> Iterator[psutil.Process]:
    with log.open("a") as output:
        process = subprocess.Popen(
            command, env={**os.environ, **(variables or {})}, stdout=output, stderr=output, user=user, cwd=log.parent
        )
    try:
        yield psutil.Process(process.pid)
    finally:
        process.terminate()
        process.wait()


def cpu_seconds(roots: Sequence[psutil.Process]) -> float:
    """User and system time of the processes and all their descendants, living or reaped."""
    total = 0.0
    for process in (member for root in roots for member in (root, *root.children(recursive=True))):
        with suppress(psutil.NoSuchProcess):
            total += sum(process.cpu_times()[:4])
    return total


def settle(roots: Sequence[psutil.Process]) -> None:
    """Waits until the processes are idle."""

    def idle() -> bool:
        before = cpu_seconds(roots)
        time.sleep(1)
        return cpu_seconds(roots) - before < 0.05

    wait_until(idle)


def cost_of(command: Sequence[str], variables: Mapping[str, str] | None = None) -> Cost:
    """Runs a command to its end, discarding its output. Its memory is the peak of all its processes together."""
    started = time.perf_counter()
    process = subprocess.Popen(
        command, env={**os.environ, **(variables or {})}, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
    )
    ended, together = threading.Event(), [0]

    def watch_memory() -> None:
        while not ended.wait(0.1):
            with suppress(psutil.NoSuchProcess):
                root = psutil.Process(process.pid)
                together.append(sum(member.memory_info().rss for member in (root, *root.children(recursive=True))))

    threading.Thread(target=watch_memory).start()
    _, status, usage = os.wait4(process.pid, 0)
    ended.set()
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode:
        raise subprocess.CalledProcessError(process.returncode, command)
    if usage.ru_maxrss > resource.getrusage(resource.RUSAGE_SELF).ru_maxrss:  # else it may be ours, inherited at exec
        together.append(1024 * usage.ru_maxrss)
    return Cost(time.perf_counter() - started, usage.ru_utime + usage.ru_stime, max(together) / 1e6)
