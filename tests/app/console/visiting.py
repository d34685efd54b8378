"""What the console's tests share."""

from selectolax.lexbor import LexborHTMLParser

from chaffwall.domain import Record
from chaffwall.services.access import keys, users
from chaffwall.services.decisions.standing import record_changes
from chaffwall.services.verdicts.pipeline import Offer, Pipeline

PASSWORD = "a long enough password"
SITE = "/console/sites/default"
CAMPAIGN = "The same thing happened to me last spring until a neighbour showed me this guide at fixit.example"


def add_user(db, site, name, role):
    caller = keys.Caller(site, "admin", "test", every_site=True)
    if role == "owner":
        return users.add(db, caller, name, PASSWORD, "owner")
    return users.add(db, caller, name, PASSWORD, role)


def sign_in(web, name, password=PASSWORD, **fields):
    return web.post("/console/sign-in", data={"name": name, "password": password, **fields})


def submit(db, site, records, *, verdict=None):
    """Stores records or texts. `verdict` replaces the model's, so that tests do not depend on its opinion."""
    records = [Record(content=record) if isinstance(record, str) else Record(**record) for record in records]
    rows = [outcome.submission for outcome in Pipeline(db).judge([Offer(site, records)])[0]]
    if verdict:
        with db.write(site.id) as connection:
            record_changes(connection, site, [(row, row.changed(verdict=verdict)) for row in rows], cause="scan")
    return rows


def copies(count, start=0):
    return [
        {"content": CAMPAIGN, "author_id": f"bot-{n}", "target_id": f"post-{n}"} for n in range(start, start + count)
    ]


def html(response):
    assert response.status_code == 200, response.text
    return LexborHTMLParser(response.text)


def entries(response):
    """Each listed entry as the page's script would send it back."""
    names = ("id", "state", "through", "since")
    return [{name: node.attributes.get(f"data-{name}", "") for name in names} for node in html(response).css(".entry")]
