"""A reader is told the true cause."""

import pytest

from chaffwall.classifiers.item import Reason
from chaffwall.services.access import sites
from chaffwall.services.moderating.replies import reply_to_author
from chaffwall.store.row import UNREADABLE, stored_reasons
from tests.app.console.visiting import submit
from tests.support import sqlite_only

pytestmark = sqlite_only


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"form_token": "missing"}, "without JavaScript"),
        ({"author_url": "https://ann.example"}, "anyone who is new here"),
        ({"honeypot": "0113 496 0123"}, "autofill"),
    ],
)
def test_a_hold_by_a_rule_is_not_blamed_on_the_wording(db, site, fields, cause):
    sites.change_settings(db, site, {"hold_first_links": True}, "test")
    [row] = submit(db, site, [{"content": "Which flour is best?", **fields}])

    assert cause in reply_to_author(row, None)


@pytest.mark.parametrize(("signal", "cause"), [(UNREADABLE, "a fault of ours"), ("site", "Our filter let it through")])
def test_nor_is_a_failure_or_the_blogs_own_hold(db, site, signal, cause):
    [row] = submit(db, site, ["Which flour is best?"])

    assert cause in reply_to_author(row.changed(verdict="hold", reasons=stored_reasons([Reason(signal, "")])), None)
