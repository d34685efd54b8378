import pytest
from hypothesis import given
from hypothesis import strategies as st

from chaffwall.domain import Record, network_of, storable


@pytest.mark.parametrize("ip", ["127.0.0.1", "::1", "10.1.2.3", "::ffff:192.168.0.9", "fe80::1", "0.0.0.0", "unknown"])
def test_a_proxys_address_is_nobodys_network(ip):
    assert network_of(ip) is None


def test_one_ipv6_household_is_one_network():
    assert network_of("2001:db8:4:12::9f") == network_of("2001:DB8:4:12:a::1") != network_of("2001:db8:4:13::9f")
    assert network_of("::ffff:198.51.100.7") == network_of(" 198.51.100.7") != network_of("198.51.100.8")


def test_an_account_is_the_id_else_a_keyed_hash_of_the_address():
    def account(secret=b"one", **fields):
        return Record(**fields).to_item(secret).account

    assert account(author_id="7", author_email="a@example.org") == "7"
    assert account(author_email="A@example.org ") == account(author_email="a@example.org")
    assert account(author_email="a@example.org") != account(b"two", author_email="a@example.org")
    assert account(author_name="Reader", author_email="n/a") is None


@given(st.text(st.characters(exclude_categories=())))
def test_any_text_can_be_made_storable(text):
    cleaned = storable(text)

    assert b"\0" not in cleaned.encode()
    assert len(cleaned) == len(text) - text.count("\0")


@pytest.mark.parametrize(
    "given", ["20240105", "2024-01-05", "20240105T020000+0200", "2024-01-05 02:00:00+02", "1704412800", 1704412800]
)
def test_each_spelling_of_a_moment_is_the_same_moment(given):
    assert Record(created_at=given).created_at.timestamp() == 1704412800


@pytest.mark.parametrize("given", ["2024", "20241305", "2024-01-05T10:00:00 02:00"])
def test_a_doubtful_date_is_refused(given):
    with pytest.raises(ValueError, match="created_at"):
        Record(created_at=given)


def test_a_blank_id_is_shared_by_nobody():
    record = Record(content=" ", author_id=" ", external_id="\t")

    assert (record.content, record.author_id, record.external_id) == (" ", None, None)
