"""Runs `chaffwall ARGUMENTS` again whenever it is killed, printing each process id.

The imports are done once, before the first fork, since they take far longer than the start itself.
"""

import os
import signal

import sqlalchemy.dialects.postgresql.psycopg  # noqa: F401
import uvicorn.protocols.http.httptools_impl  # noqa: F401

import chaffwall.jobs.worker
import chaffwall.main  # noqa: F401
from chaffwall.cli.main import main

if __name__ == "__main__":
    while server := os.fork():
        print(server, flush=True)
        if os.waitstatus_to_exitcode(os.waitpid(server, 0)[1]) != -signal.SIGKILL:
            raise SystemExit("The server ended by itself.")
    os.dup2(2, 1)
    main()
