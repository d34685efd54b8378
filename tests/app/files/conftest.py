from types import SimpleNamespace

import pytest

from chaffwall.domain import FileRecord
from chaffwall.files.options import FileOptions
from chaffwall.files.reading import read_records
from chaffwall.files.remarks import Remark, Repair, Skipped
from chaffwall.files.sources import MAX_UNPACKED


@pytest.fixture
def read(tmp_path):
    """Reads text or bytes as a file whose name says nothing."""

    def read(content, max_bytes=MAX_UNPACKED, **options):
        path = tmp_path / "upload"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        entries = list(read_records(path, FileOptions(**options), max_bytes=max_bytes))
        records = [entry for entry in entries if isinstance(entry, FileRecord)]
        return SimpleNamespace(
            records=records,
            fields=[record.model_dump(mode="json", exclude_defaults=True) for record in records],
            texts=[record.content for record in records],
            labels=[record.label for record in records],
            skipped=[(entry.line, entry.cause) for entry in entries if isinstance(entry, Skipped)],
            repairs=[(entry.line, entry.cause) for entry in entries if isinstance(entry, Repair)],
            notes=" ".join(entry.cause for entry in entries if type(entry) is Remark),
        )

    return read
