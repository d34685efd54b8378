import json

import pytest

from chaffwall.files.options import FileOptions
from chaffwall.services.operations.jobs import Work
from chaffwall.services.transfer import imports
from chaffwall.store import submissions

FEEDBACK = b"Item,Customer,Score,Feedback,Submitted,Outcome\n" + b"".join(
    b"Kettle,Buyer %d,%d,Remark number %d,0%d/03/2024,%s\n"
    % (n, 1 + n % 5, n, 1 + n % 9, b"spam" if n == 4 else b"approved")
    for n in range(10)
)
MAPPING = {"content": "Feedback", "rating": "Score", "target_id": "Item", "author_name": "Customer"}
MAPPING |= {"created_at": "Submitted", "label": "Outcome"}


@pytest.fixture
def load(db, settings, site, tmp_path):
    def load(*contents, into=site, progress=lambda *step: None, mapping=None, **options):
        files = [(tmp_path / f"file{number}", f"file{number}") for number in range(len(contents))]
        for (path, _), content in zip(files, contents, strict=True):
            rows = content if isinstance(content, bytes) else "\n".join(map(json.dumps, content)).encode()
            path.write_bytes(rows)
        work = Work(db, settings, into, "owner", progress=progress)
        return imports.import_files(work, files, FileOptions(mapping or {}, "dmy"), **options)

    return load


def stored(db, site):
    return list(submissions.stream(db, site.id, submissions.Filter()))
