"""Small databases that releases have made, with every table filled and a trained model. All their data is simulated.

`python -m tests.system.stored_formats` writes the one for this version. Once a version is released, its file stays.
"""

import gzip
import json
import tempfile
from contextlib import closing
from importlib.metadata import version
from pathlib import Path

from sqlalchemy import select
from starlette.testclient import TestClient

from chaffwall.ids import new_id
from chaffwall.jobs.child import perform
from chaffwall.main import create_app
from chaffwall.services.access import sites
from chaffwall.services.moderating import search
from chaffwall.services.operations import backups, jobs, privacy
from chaffwall.services.operations.startup import open_database
from chaffwall.settings import Settings
from chaffwall.store import accounts, decisions, labels
from chaffwall.store.tables import Digest, add_row, metadata
from tests.app.console.visiting import add_user, sign_in
from tests.shop import honest_shop, records, slow_ring
from tests.support import ADMIN_KEY
from tests.system.test_serving import label_examples

FOLDER = Path(__file__).with_name("stored")
FIXTURES = sorted(FOLDER.glob("*.db.gz"), key=lambda path: [int(n) for n in path.name.split(".")[:-2]])
ODD_RECORD = {
    "external_id": "odd",
    "target_id": "rye-bread",
    "author_name": "Zoë \\N",
    "author_email": "zoe@example.org",
    "ip": "198.51.100.7",
    "content": 'Tabs\tand "quotes",\r\na back\\slash, 漢字 and 🙂',
    "profile": {"followers": 12, "ratio": 0.1, "member": True, "region": "North"},
    "created_at": "2024-02-29T12:00:00.123456Z",
}


def unpacked(fixture, folder):
    path = folder / fixture.stem
    path.write_bytes(gzip.decompress(fixture.read_bytes()))
    return path


def notes_on(fixture):
    """What cannot be read from the database: the secrets of its keys."""
    return json.loads(fixture.with_name(fixture.name.replace(".db.gz", ".json")).read_text())


def contents(db):
    """Every row of every table, in an order that both databases share."""
    with db.read() as connection:
        tables = {table.name: connection.execute(select(table)).all() for table in metadata.sorted_tables}
    return {name: [row._asdict() for row in sorted(rows, key=repr)] for name, rows in tables.items()}


def add_digest(db):
    """To an address that no service has, so that nothing can be sent."""
    site = sites.named(db, "default")
    with db.write(site.id) as connection:
        add_row(connection, Digest(new_id(), site.id, "nowhere://a:b@c", "nowhere://", "/console", 6, False, 0))


def _fill(client, db, settings):
    def call(method, path, body=None, **options):
        answer = client.request(method, path, json=body, **options).raise_for_status()
        return answer.json() if answer.content.startswith(b"{") else None

    site = sites.named(db, "default")
    call("POST", "/v1/admin/sites", {"name": "shop"})
    call("POST", "/v1/comments?site=shop", {"content": "Is the blue one in stock?"})
    secrets = {role: call("POST", "/v1/admin/keys", {"role": role})["key"] for role in ("moderator", "akismet")}
    call("POST", "/v1/admin/lists", {"action": "block", "kind": "domain", "value": "casino.example"})
    call("PATCH", "/v1/admin/settings", {"false_alarm_rate": 0.01})
    call("POST", "/v1/admin/webhooks", {"url": "https://blog.example/hooks"})  # no worker runs, so nothing is sent
    add_digest(db)
    call("POST", "/v1/comments", ODD_RECORD | {"form_token": call("POST", "/form-token?age=60")["typed"]})
    privacy.blank_old_addresses(db, settings.model_copy(update={"address_days": 0}))

    label_examples(client)
    for text in ("Zorblat pine for glue", "Zorblat pine for glue, ask quimby about zorblat today"):
        edited = call("POST", "/v1/comments", {"external_id": "edited", "author_id": "u-9", "content": text})["id"]
    for label in ("spam", "ham"):
        call("PUT", f"/v1/submissions/{edited}/label", {"label": label})
    call("PUT", "/v1/accounts/member-0", {"profile": {"followers": 2, "following": 4800}})
    call("PUT", "/v1/accounts/member-0/label", {"label": "spam"})
    reviews = records(honest_shop(400, 120, 50)) + [
        row | {"device_id": "phone"} for row in records(slow_ring(), "ring")
    ]
    call("POST", "/v1/submissions/batch", {"items": sorted(reviews, key=lambda review: review["created_at"])})
    form = {"api_key": secrets["akismet"], "blog": "https://blog.example", "user_ip": "198.51.100.8"}
    call("POST", "/1.1/comment-check", data=form | {"comment_content": "Which flour is best?"})
    call("POST", "/v1/admin/retrain")
    call("POST", "/v1/admin/graph-scan")
    while job := jobs.claim(db, 600):
        perform(db, settings, job)
    with db.write(site.id) as connection:  # whether training sets one aside depends on the model
        labels.replace_suspects(connection, site.id, [(1, "Similar texts have the other label.")])
        broken_off = decisions.new_decision(site.id, "selection", "ham", "test")
        decisions.save(connection, broken_off)
        decisions.set_steps(connection, broken_off, [("mark", [["submission", edited, "ham"]])])
        accounts.set_profiles(connection, site.id, {"member-0": {"followers": 3}}, "an import")
    call("POST", "/v1/admin/import", content=b'{"content": "Still waiting to be imported"}\n')

    add_user(db, site, "ada", "moderator")
    sign_in(client, "nobody")
    sign_in(client, "ada")
    last = call("POST", "/v1/comments", {"content": "Its number must not be given again"})["id"]
    while search.index_step(db, site.id):
        pass
    call("DELETE", f"/v1/submissions/{last}")
    call("GET", "/readyz")
    return secrets


def write_fixture(into):
    with tempfile.TemporaryDirectory() as folder:
        settings = Settings(data_dir=Path(folder), database_url=None, admin_key=ADMIN_KEY)
        client = TestClient(create_app(settings), headers={"Authorization": f"Bearer {ADMIN_KEY}"})
        with closing(open_database(settings)) as db, client:
            secrets = _fill(client, db, settings)
        backups.back_up(settings, backup := Path(folder) / "backup.db")
        (into / f"{version('chaffwall')}.db.gz").write_bytes(gzip.compress(backup.read_bytes(), mtime=0))
    (into / f"{version('chaffwall')}.json").write_text(json.dumps({"keys": secrets}) + "\n")


if __name__ == "__main__":
    write_fixture(FOLDER)
