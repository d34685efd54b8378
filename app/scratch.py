"""Folders for copies of users' data, which go when their process ends, however it ends."""

import fcntl
import os
import shutil
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

_PREFIX = "chaffwall-unfinished-"
_WAIT_AND_DELETE = 'read -r _; exec rm -rf -- "$0"'  # the pipe closes when we leave the block, or are killed


@contextmanager
def scratch_folder(parent: Path | None = None) -> Iterator[Path]:
    """In `parent`, or else in the temporary folder."""
    sweep(parent)
    folder = Path(tempfile.mkdtemp(prefix=_PREFIX, dir=parent))
    command = ["/bin/sh", "-c", _WAIT_AND_DELETE, str(folder)]
    with _locked(folder), subprocess.Popen(command, stdin=subprocess.PIPE, start_new_session=True):
        yield folder


def sweep(parent: Path | None = None) -> None:
    """Deletes what was left when a whole machine or container stopped. An empty folder may be about to be locked."""
    for folder in Path(parent or tempfile.gettempdir()).glob(f"{_PREFIX}*"):
        with suppress(OSError), _locked(folder, fcntl.LOCK_NB):  # or it is in use, or another user's
            if any(folder.iterdir()):
                shutil.rmtree(folder)


@contextmanager
def _locked(folder: Path, flags: int = 0) -> Iterator[None]:
    descriptor = os.open(folder, os.O_RDONLY | os.O_DIRECTORY | os.O_NOFOLLOW)
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX | flags)
        yield
    finally:
        os.close(descriptor)
