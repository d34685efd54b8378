import pytest


class Blog:
    """A site that speaks Akismet's protocol, and its admin, who looks at what was stored."""

    def __init__(self, client, **options):
        self.client = client
        self.key = client.post("/v1/admin/keys", json={"role": "akismet", **options}).json()["key"]

    def post(self, path, headers=None, **fields):
        fields = {"api_key": self.key, "blog": "https://blog.example", **fields}
        return self.client.post(path, data=fields, headers={"Authorization": "", **(headers or {})})

    def check(self, headers=None, **fields):
        return self.post("/1.1/comment-check", headers, **fields)

    def submit(self, label, **fields):
        assert self.post(f"/1.1/submit-{label}", **fields).content == b"Thanks for making the web a better place."

    def stored(self, answer=None):
        """The submission that was answered, or all of them, oldest first."""
        if answer is not None:
            return self.client.get(f"/v1/submissions/{answer.headers['x-akismet-guid']}").json()
        return self.client.get("/v1/submissions", params={"limit": 1000}).json()["items"][::-1]


@pytest.fixture
def blog(client):
    return Blog(client)


@pytest.fixture
def blog_with(client):
    return lambda **options: Blog(client, **options)


@pytest.fixture
def doubtful(client):
    """The fields of a comment that is held whatever the model thinks: its author's account is marked as fake."""
    assert client.put("/v1/accounts/77/label", json={"label": "spam"}).is_success
    return {"user_id": "77", "comment_content": "I baked it on Sunday and the crust came out well."}
