"""Sites that keep submitting and labelling, retry as the docs tell them to, and remember what was acknowledged."""

import http.client
import itertools
import json
import threading
import time
from collections import Counter
from contextlib import closing
from urllib.parse import urlsplit

from sqlalchemy import func, select

from benchmarks.rig.processes import wait_until
from chaffwall.store import tables
from tests.support import ADMIN_KEY

HEADERS = {"Authorization": f"Bearer {ADMIN_KEY}", "Content-Type": "application/json"}


class Traffic:
    def __init__(self, *urls, senders=4, pause=0.005):
        self.submissions, self.labels, self.statuses = {}, {}, Counter()
        self._numbers, self._stop, self._pause, self._faults = itertools.count(), threading.Event(), pause, []
        hosts = itertools.islice(itertools.cycle(urlsplit(url).netloc for url in urls), senders)
        self._threads = [threading.Thread(target=self._send, args=(host,), daemon=True) for host in hosts]

    def __enter__(self):
        for thread in self._threads:
            thread.start()
        return self

    def __exit__(self, *_):
        self._stop.set()
        for thread in self._threads:
            thread.join()
        assert not self._faults

    def wait_for_more(self, count=20):
        goal = len(self.submissions) + count
        wait_until(lambda: len(self.submissions) >= goal or self._faults)
        assert not self._faults

    def _send(self, host):
        with closing(http.client.HTTPConnection(host, timeout=120)) as connection:
            while not self._stop.wait(self._pause):
                number = next(self._numbers)
                records = [
                    {"external_id": f"{number}-{part}", "content": f"Shelf {number} of part {part} sags a little"}
                    for part in range(3 if number % 4 == 0 else 1)
                ]
                if records[1:]:
                    answer = self._call(connection, "POST", "/v1/submissions/batch", {"items": records})
                else:
                    answer = self._call(connection, "POST", "/v1/comments", records[0])
                if answer is None:
                    return
                verdicts = answer.get("results", [answer])
                self.submissions.update((verdict["external_id"], verdict["id"]) for verdict in verdicts)
                id_, label = verdicts[0]["id"], ("spam", "ham", None)[number % 3]
                if label and self._call(connection, "PUT", f"/v1/submissions/{id_}/label", {"label": label}):
                    self.labels[id_] = label

    def _call(self, connection, method, path, body):
        while not self._stop.is_set():
            try:
                connection.request(method, path, json.dumps(body).encode(), HEADERS)
                response = connection.getresponse()
                answer = response.read()
            except (OSError, http.client.HTTPException):
                connection.close()
            else:
                self.statuses[response.status] += 1
                if response.status < 300:
                    return json.loads(answer)
                if response.status != 503:
                    self._faults.append((method, response.status, answer))
                    return None
            time.sleep(0.05)
        return None

    def assert_stored_once(self, db):
        submissions, labels = tables.submissions.c, tables.labels.c
        with db.read() as connection:
            rows = connection.execute(select(submissions.external_id, submissions.id, submissions.label)).all()
            events = Counter(connection.scalars(select(labels.subject_id)))
            tallied = connection.scalar(select(func.sum(tables.tallies.c.total)))
            if db.file:
                assert connection.exec_driver_sql("PRAGMA integrity_check").scalar() == "ok"
        assert self.submissions and self.labels
        assert len({row.external_id or row.id for row in rows}) == len(rows) == tallied
        assert self.submissions.items() <= {(row.external_id, row.id) for row in rows}
        assert self.labels.items() <= {(row.id, row.label) for row in rows}
        assert {events[id_] for id_ in self.labels} == {1}
