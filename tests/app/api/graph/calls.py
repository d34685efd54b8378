"""What the tests of the graph's routes share."""


def send(client, items):
    batches = ({"items": items[start : start + 1_000]} for start in range(0, len(items), 1_000))
    answers = [client.post("/v1/submissions/batch", json=batch).raise_for_status().json() for batch in batches]
    return [result for answer in answers for result in answer["results"]]


def listed(client, path, **parameters):
    return client.get(path, params=parameters).raise_for_status().json()["items"]


def queue(client):
    return {row["id"] for row in listed(client, "/v1/submissions", folder="queue", verdict="hold", limit=1000)}


def offered(client):
    rows = listed(client, "/v1/submissions", folder="queue", verdict="ham", limit=1000)
    return {row["id"]: row for row in rows if row["worth_a_look"]}


def everything(client):
    """All that a moderator's decision or a scan can change of the reviews and the products."""
    rows = listed(client, "/v1/submissions", limit=1000)
    return rows, sorted(listed(client, "/v1/products", limit=1000), key=lambda product: product["target_id"])


def set_look_rate(client, rate):
    client.patch("/v1/admin/settings", json={"look_rate": rate}).raise_for_status()
