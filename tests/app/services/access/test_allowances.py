from contextlib import suppress

import pytest

from chaffwall.errors import TooFast
from chaffwall.services.access.allowances import Allowances
from chaffwall.settings import Settings

WORKERS_RATE = 6_000  # records a second


def let_in(allowances, actor, seconds):
    """Of a flood of batches, at the rate of a worker."""
    records = 0
    for tick in range(seconds.start * 6, seconds.stop * 6):
        with suppress(TooFast):
            allowances.take_request(actor, tick / 6)
            allowances.take_batch(actor, WORKERS_RATE // 6)
            records += WORKERS_RATE // 6
    return records / len(seconds)


def test_by_default_ten_minutes_of_full_load_pass_and_a_lasting_flood_is_slowed():
    allowances = Allowances(*(Settings.model_fields[name].default for name in ("rate_limit", "hourly_limit")))

    assert let_in(allowances, "runaway", range(600)) == WORKERS_RATE
    let_in(allowances, "runaway", range(600, 1_800))
    assert 0.2 < let_in(allowances, "runaway", range(1_800, 2_400)) / WORKERS_RATE < 0.3
    assert let_in(allowances, "another", range(2_400, 2_460)) == WORKERS_RATE
    assert let_in(allowances, "runaway", range(3_000, 3_060)) == WORKERS_RATE


def test_a_quiet_key_saves_up_no_more_than_one_second():
    allowances = Allowances(2, 1_000)
    for now in (0, 100, 100):
        allowances.take_request("key", now)
    with pytest.raises(TooFast, match="2 requests a second"):
        allowances.take_request("key", 100)
