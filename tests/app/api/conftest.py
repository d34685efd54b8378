import pytest

from chaffwall.services.operations import backups
from tests.system.stored_formats import FIXTURES, unpacked


@pytest.fixture
def furnished(settings, tmp_path):
    """A database with something in every table. Name it before `db` and `client`."""
    backups.restore(settings, unpacked(FIXTURES[-1], tmp_path), "test")
