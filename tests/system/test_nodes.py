"""Two servers and two workers on one PostgreSQL."""

import time
from contextlib import closing

from benchmarks.rig.processes import wait_until
from chaffwall.services.access.key_cache import KEY_STALENESS_SECONDS
from chaffwall.store.engine.database import Database
from tests.support import ADMIN_KEY, CHAFFWALL, Server
from tests.system.test_serving import UNSEEN, label_examples
from tests.system.traffic import Traffic


def judge(node, record):
    return node.client.post("/v1/comments?dry_run=true", json=record).json()


def test_nodes_start_together_and_share_everything(empty_postgres_url, launch, tmp_path, request):
    shared = {"CHAFFWALL_DATABASE_URL": empty_postgres_url, "CHAFFWALL_ADMIN_KEY": ADMIN_KEY}
    one, two = (Server(tmp_path / f"{name}.log", (), shared | {"CHAFFWALL_JOB_SLOTS": "0"}) for name in ("one", "two"))
    for node in (one, two):
        request.addfinalizer(node.stop)
    one.ready(), two.ready()  # both found the database empty

    key = one.client.post("/v1/admin/keys", json={"role": "moderator"}).json()
    with_key = {"Authorization": f"Bearer {key['key']}"}
    assert two.client.get("/v1/submissions", headers=with_key).status_code == 200
    one.client.delete(f"/v1/admin/keys/{key['id']}").raise_for_status()
    time.sleep(KEY_STALENESS_SECONDS)
    assert two.client.get("/v1/submissions", headers=with_key).status_code == 401

    linked = {"content": "The plans are at https://plans.example/shelf if that helps"}
    assert judge(two, linked)["verdict"] != "spam"
    one.client.post("/v1/admin/lists", json={"action": "block", "kind": "domain", "value": "plans.example"})
    assert judge(two, linked)["verdict"] == "spam"

    label_examples(one.client)
    assert judge(two, {"content": "Zorblat oak for pine, ask quimby about zorblat"})["verdict"] == "spam"

    workers = [launch(CHAFFWALL, "worker", **shared, CHAFFWALL_RETRAIN_SECONDS="0.1") for _ in range(2)]
    wait_until(lambda: all("Waiting for jobs" in worker.log.read_text() for worker in workers))
    wait_until(lambda: judge(one, UNSEEN)["model"] != "starter")
    assert judge(two, UNSEEN)["model"] == judge(one, UNSEEN)["model"]
    time.sleep(2.5)  # both workers have looked at the schedule again
    assert [job["kind"] for job in one.client.get("/v1/admin/jobs").json()["items"]] == ["retrain"]
    for worker in workers:
        worker.terminate()
    assert [worker.wait() for worker in workers] == [0, 0]

    with Traffic(one.url, two.url) as traffic:
        traffic.wait_for_more(100)
    assert set(traffic.statuses) == {200, 201}
    with closing(Database(empty_postgres_url)) as db:
        traffic.assert_stored_once(db)
