import json

import pytest

from chaffwall.errors import Refusal
from tests.support import chaffwall, sqlite_only


@sqlite_only
def test_naming_a_setting_without_a_value_changes_nothing(environment):
    chaffwall("sites", "settings", "spam_days=7")

    with pytest.raises(Refusal, match="NAME=VALUE"):
        chaffwall("sites", "settings", "spam_days")

    assert json.loads(chaffwall("sites", "settings", "--json").stdout)["spam_days"] == 7
