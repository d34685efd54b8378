"""Schemathesis over the whole OpenAPI description, on a database that has something of everything."""

import json
import os
from contextlib import suppress

import requests
import schemathesis
from hypothesis import HealthCheck, Phase, given, settings
from hypothesis.errors import Unsatisfiable
from hypothesis.strategies import booleans
from schemathesis import GenerationMode

from tests.app.api.test_access import of_default_site, real_names
from tests.support import sqlite_only

EXAMPLES = int(os.environ.get("CHAFFWALL_TEST_EXAMPLES", "6"))


def test_no_generated_request_gets_a_server_error(furnished, serve, db):
    server = serve(CHAFFWALL_JOB_SLOTS="0")  # with no worker, no generated webhook address is ever called
    description = server.client.get("/openapi.json").json()
    operations = [found.ok() for found in schemathesis.openapi.from_dict(description).get_all_operations()]
    operations.sort(key=lambda operation: operation.method == "delete")
    stored = of_default_site(db)
    headers, succeeded = {"Authorization": server.client.headers["Authorization"]}, set()

    for operation in operations:
        for mode in GenerationMode:

            @given(case=operation.as_strategy(generation_mode=mode), aims_well=booleans())
            @settings(max_examples=EXAMPLES, suppress_health_check=list(HealthCheck), phases=[Phase.generate])
            def fuzz(case, aims_well):
                if aims_well and case.path_parameters:  # or nearly every request would end at a 404
                    names = real_names(case.path, stored)
                    case.path_parameters = {name: names[name] for name in case.path_parameters}
                response = case.call(base_url=server.url, headers=headers, session=session)
                assert response.status_code < 500, (case.as_curl_command(), server.log.read_text()[-2000:])
                if response.status_code < 300:
                    succeeded.add(case.operation.label)

            with requests.Session() as session, suppress(Unsatisfiable):
                session.trust_env = False
                fuzz()

    assert len(operations) == sum(map(len, description["paths"].values()))
    assert len(succeeded) > len(operations) / 2


def test_a_nul_in_a_list_of_ids_is_no_server_error(client):
    assert client.post("/v1/decisions", json={"ids": ["a\0"], "label": "spam"}).status_code == 404


def test_the_largest_cursor_is_no_server_error(client):
    for listing in ("products", "rings", "submissions", "suspect-labels", "admin/audit"):
        assert client.get(f"/v1/{listing}", params={"cursor": 2**63 - 1}).status_code == 200


@sqlite_only
def test_the_description_defines_a_problem_once_and_tells_of_503(client):
    text = client.get("/openapi.json").text
    description = json.loads(text)

    assert text.count('"title":"Problem"') == 1
    assert "detail" in description["components"]["schemas"]["Problem"]["properties"]
    assert "503" in description["paths"]["/v1/comments"]["post"]["responses"]
