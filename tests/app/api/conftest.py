from contextlib import closing

import pytest

from chaffwall.services.operations import backups
from chaffwall.services.operations.startup import open_database
from tests.system.stored_formats import FIXTURES, add_digest, unpacked


@pytest.fixture
def furnished(settings, tmp_path):
    """A database with something in every table. Name it before `db` and `client`."""
    backups.restore(settings, unpacked(FIXTURES[-1], tmp_path), "test")
    with closing(open_database(settings)) as db:
        add_digest(db)
