"""Debian's Rspamd with its local rules and Bayes, one worker, and every module that would use the network off."""

import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

import httpx

from benchmarks.rig.load import Target
from benchmarks.rig.processes import has_only_loopback, listens, running, settle, wait_until

_CHECK_PORT, _LEARN_PORT, _REDIS_PORT = 11333, 11334, 6399
_LOCAL_MODULES = {"chartable", "forged_recipients", "maillist", "regexp", "trie", "force_actions", "settings", "redis"}
_OVERRIDES = {
    "options.inc": (
        'filters = "chartable,regexp"; disable_monitoring = true; history_rows = 1;\n'
        'dns { nameserver = ["127.0.0.1:5353"]; timeout = 0.01s; retransmits = 1; sockets = 1; }'
    ),
    "redis.conf": f'servers = "127.0.0.1:{_REDIS_PORT}";',
    "classifier-bayes.conf": "min_learns = 1; min_tokens = 1;",
    "logging.inc": 'level = "error";',
    "worker-normal.inc": "count = 1;",
    "worker-proxy.inc": "enabled = false;",
    "actions.conf": "reject = 1000; add_header = 6; greylist = null;",
}
_MESSAGE = (
    "From: reader@example.org\r\nTo: site@example.org\r\nMessage-ID: <m<N>@example.org>\r\nMIME-Version: 1.0\r\n"
    "Content-Type: text/plain; charset=utf-8\r\nContent-Transfer-Encoding: 8bit\r\n\r\n<TEXT>"
)


@contextmanager
def rspamd(folder: Path, labelled: Iterable[tuple[str, str]]) -> Iterator[Target]:
    """Trained on (text, label). Its cost includes Redis's."""
    if not has_only_loopback():
        raise RuntimeError("Rspamd is only started in a loopback-only namespace.")
    places = {"LOCAL_CONFDIR": "conf", "DBDIR": "db", "RUNDIR": "run", "LOGDIR": "log"}
    for place in (*places.values(), "conf/override.d"):
        (folder / place).mkdir(parents=True)
        shutil.chown(folder / place, "_rspamd")
    modules = Path("/etc/rspamd/modules.d").glob("*.conf")
    switched_off = {module.name: "enabled = false;" for module in modules if module.stem not in _LOCAL_MODULES}
    for name, text in (switched_off | _OVERRIDES).items():
        (folder / "conf/override.d" / name).write_text(f"{text}\n")

    redis_command = ["redis-server", "--port", str(_REDIS_PORT), "--bind", "127.0.0.1", "--save", ""]
    command = [
        "rspamd",
        "-f",
        "-u",
        "_rspamd",
        "-g",
        "_rspamd",
        *(f"--var={k}={folder / v}" for k, v in places.items()),
    ]
    with running(redis_command, folder / "redis.log") as redis, running(command, folder / "rspamd.log") as main:
        wait_until(lambda: listens(_CHECK_PORT) and listens(_LEARN_PORT))
        settle([main])  # its first start compiles the rules
        with httpx.Client(base_url=f"http://127.0.0.1:{_LEARN_PORT}", timeout=60, trust_env=False) as client:
            for number, (text, label) in enumerate(labelled):
                message = _MESSAGE.replace("<N>", str(number)).replace("<TEXT>", text)
                client.post(f"/learn{label}", content=message, headers={"Learn-Type": "bulk"})
            if not client.get("/stat").json()["learned"]:
                raise RuntimeError("Rspamd learned nothing.")
        yield Target(_CHECK_PORT, "/checkv2", (main, redis), "message/rfc822", _MESSAGE, str)
