"""Akismet's clients from PyPI and npm, against a real server. These are the recipes that the docs give."""

import json
import shutil
import subprocess

import akismet
import httpx

from tests.support import require, sqlite_only

pytestmark = sqlite_only

HAM = "Which flour did you use for this?"
SPAM = "Best online casino, free spins, join now https://spin.example/join"
NODE_PROGRAM = """
const { AkismetClient } = require('akismet-api')
const [host, key, ham, spam] = process.argv.slice(1)

function connect(key) {
  const client = new AkismetClient({ key, blog: 'https://blog.example', protocol: 'http', host })
  client.endpoint = `http://${host}/akismet/${key}/1.1/`
  return client
}

(async () => {
  const client = connect(key)
  const comment = content => ({ ip: '198.51.100.4', useragent: 'Firefox', name: 'Reader', content })
  const answers = [await client.verifyKey(), await connect('0123456789ab').verifyKey()]
  answers.push(await client.checkSpam(comment(ham)), await client.checkSpam(comment(spam)))
  await client.submitSpam(comment(ham))
  await client.submitHam(comment(spam))
  console.log(JSON.stringify(answers))
})()
"""


class Repoint(httpx.HTTPTransport):
    def __init__(self, base):
        super().__init__()
        self.base = httpx.URL(base)

    def handle_request(self, request):
        request.url = request.url.copy_with(scheme=self.base.scheme, host=self.base.host, port=self.base.port)
        request.headers["Host"] = self.base.netloc.decode()
        return super().handle_request(request)


def new_key(server):
    return server.client.post("/v1/admin/keys", json={"role": "akismet"}).json()["key"]


def labels(server):
    return [(row["content"], row["label"]) for row in server.client.get("/v1/submissions").json()["items"]]


def test_the_python_client_and_no_key_in_the_log_or_metrics(serve):
    server = serve(CHAFFWALL_ACCESS_LOG="true")
    key = new_key(server)
    http = httpx.Client(transport=Repoint(server.url), params={"api_key": key}, trust_env=False, timeout=60)
    client = akismet.SyncClient(config=akismet.Config(key=key, url="https://blog.example"), http_client=http)
    ham, spam = ({"user_ip": "198.51.100.4", "comment_author": "Reader", "comment_content": t} for t in (HAM, SPAM))

    assert client.verify_key() and not client.verify_key("0123456789ab", "https://blog.example")
    assert client.comment_check(**ham, comment_context=["bread", "rye"]) == akismet.CheckResponse.HAM
    assert client.comment_check(**spam) == akismet.CheckResponse.SPAM
    assert client.submit_spam(**ham) and client.submit_ham(**spam)
    assert labels(server) == [(SPAM, "ham"), (HAM, "spam")]
    assert client.usage_limit()["usage"] == 2
    assert client.key_sites()["total"] == 1

    for path in ("1.1/verify-key", "1.1/no-such-call"):
        server.client.post(f"/akismet/{key}/{path}", headers={"Host": f"{key}.rest.akismet.com"})
    told = server.log.read_text() + server.client.get("/metrics").text
    assert "/akismet/{key}/1.1/verify-key" in told and key not in told


def test_the_node_client(serve, tmp_path):
    require(shutil.which("npm"), "npm")
    options = ("--prefix", tmp_path, "--no-package-lock", "--no-audit", "--no-fund", "--ignore-scripts")
    install = subprocess.run(["npm", "install", *options, "akismet-api@6.0.0"], capture_output=True, text=True)
    require(install.returncode == 0, f"akismet-api from npm: {install.stderr[-300:]}")
    server = serve()

    arguments = (server.url.removeprefix("http://"), new_key(server), HAM, SPAM)
    ran = subprocess.run(["node", "-e", NODE_PROGRAM, *arguments], cwd=tmp_path, capture_output=True, text=True)

    assert ran.returncode == 0, ran.stderr
    assert json.loads(ran.stdout) == [True, False, False, True]
    assert labels(server) == [(SPAM, "ham"), (HAM, "spam")]
