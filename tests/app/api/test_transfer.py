import gzip

import pytest
from sqlalchemy import func, select

from chaffwall.services.operations import leftovers
from chaffwall.services.transfer import uploads
from chaffwall.store.uploads import uploads as parts
from tests.support import finished_job, sqlite_only

TABLE = "Nr;Meinung;Tag;Urteil\n1;Très bon;01/02/2024;gut\n2;=Kauf mich;03/02/2024;Werbung\n".encode("cp1252")
OPTIONS = {
    "map": ["external_id=Nr", "content=Meinung", "created_at=Tag", "label=Urteil"],
    "date_order": "dmy",
    "spam_value": "Werbung",
}


def test_an_upload_is_imported_by_a_worker_and_then_deleted(client, run_jobs, db, settings, monkeypatch):
    def kept():
        leftovers.sweep(db, settings)
        with db.read() as connection:
            return connection.scalar(select(func.count()).select_from(parts))

    monkeypatch.setattr(uploads, "_PART", 16)
    monkeypatch.setattr(leftovers, "GRACE_SECONDS", 0)
    answer = client.post("/v1/admin/import", params=OPTIONS, content=gzip.compress(TABLE))
    assert (answer.status_code, answer.json()["state"]) == (202, "queued")
    assert kept() > 1
    run_jobs()
    result = finished_job(client, answer.json())["result"]
    assert (result["ham"], result["spam"], result["added"]) == (1, 1, 2)
    first = client.get("/v1/submissions", params={"external_id": "1"}).json()["items"][0]
    assert (first["content"], first["created_at"][:10], first["label"]) == ("Très bon", "2024-02-01", "ham")
    assert kept() == 0

    exported = client.get("/v1/admin/export", params={"format": "csv"})
    assert exported.headers["content-type"].startswith("text/csv")
    assert ",'=Kauf mich," in exported.text
    assert len(client.get("/v1/admin/export").text.splitlines()) == 2


@sqlite_only
def test_a_form_upload_a_dry_run_and_a_file_that_is_refused(client, run_jobs):
    dry = client.post("/v1/admin/import", params=OPTIONS | {"dry_run": True}, files={"file": ("shop.csv", TABLE)})
    unmapped = client.post("/v1/admin/import", files={"file": ("shop.csv", TABLE)})
    run_jobs()
    assert finished_job(client, dry.json())["result"]["added"] == 2
    failed = finished_job(client, unmapped.json())
    assert failed["state"] == "failed"
    assert failed["result"]["error"].startswith("shop.csv: no column is known to hold the text")
    assert client.get("/v1/submissions").json()["items"] == []


@sqlite_only
@pytest.mark.parametrize(
    ("request_", "status"),
    [
        ({"content": b""}, 422),
        ({"content": TABLE, "params": {"map": "text"}}, 422),
        ({"content": TABLE, "params": {"map": "txt=Meinung"}}, 422),
        ({"files": {"file": TABLE}, "data": {"dry_run": "true"}}, 422),
        ({"content": b"x", "headers": {"Content-Type": "multipart/form-data; boundary=b"}}, 400),
        ({"content": b"x", "headers": {"Content-Length": str(uploads.MAX_UPLOAD + 1)}}, 413),
    ],
)
def test_bad_uploads_are_refused_at_once(client, request_, status):
    assert client.post("/v1/admin/import", **request_).status_code == status


@sqlite_only
def test_only_an_admin_may_import_or_export(client):
    key = client.post("/v1/admin/keys", json={"role": "moderator"}).json()["key"]
    headers = {"Authorization": f"Bearer {key}"}
    assert client.post("/v1/admin/import", content=TABLE, headers=headers).status_code == 403
    assert client.get("/v1/admin/export", headers=headers).status_code == 403
