"""A seeded, quick share of `benchmarks.fuzz`."""

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from benchmarks.fuzz.samples import PIECES, SAMPLES
from benchmarks.fuzz.trial import Trial, stretched
from chaffwall.classifiers.text import markup
from tests.support import sqlite_only

PLACE = st.integers(0, 10_000)
INSERTED = st.sampled_from(PIECES).map(str.encode) | st.binary(max_size=3) | st.text(max_size=2).map(str.encode)
EDITS = st.lists(st.tuples(PLACE, st.integers(0, 4), INSERTED), max_size=6)
STRETCH = st.none() | st.tuples(PLACE, st.integers(1, 6), st.just(6_000))  # past the 4,300 digits that `int` reads


@pytest.fixture
def trial(db, tmp_path):
    return Trial(db, tmp_path)


@sqlite_only
@pytest.mark.parametrize("reader", SAMPLES)
def test_no_damaged_input_raises_from_reading_to_deleting(trial, reader):
    assert all(trial.run(reader, sample) for sample in SAMPLES[reader])

    @given(st.sampled_from(SAMPLES[reader]), EDITS, STRETCH)
    @settings(max_examples={"text": 120, "xlsx": 10}.get(reader, 40), suppress_health_check=list(HealthCheck))
    def survives(data, edits, stretch):
        for place, removed, inserted in edits:
            start = place % (len(data) + 1)
            data = data[:start] + inserted + data[start + removed :]
        trial.run(reader, stretched(data, *stretch) if stretch else data)

    survives()


def test_text_of_nothing_but_the_readers_own_signs_is_stored_on_both_databases(trial):
    @given(st.lists(st.sampled_from(PIECES), max_size=30).map("".join))
    @settings(max_examples=40, suppress_health_check=list(HealthCheck))
    def survives(text):
        assert trial.run("text", text.encode()) == 1

    survives()


@sqlite_only
def test_a_fault_that_the_service_survives_still_fails_the_trial(trial, monkeypatch):
    monkeypatch.setattr(markup, "unescape", lambda text: text and 1 / 0)

    with pytest.raises(ZeroDivisionError):
        trial.run("text", b"Hello")
