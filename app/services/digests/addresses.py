"""The addresses that a site's admins have set."""

import time

from chaffwall.errors import Conflict, NotFound, Refusal
from chaffwall.ids import new_id
from chaffwall.services.digests import composing
from chaffwall.services.digests.sending import by_courier
from chaffwall.store import audit, digests
from chaffwall.store.access.sites import Site
from chaffwall.store.engine.database import Database
from chaffwall.store.tables import Digest, add_row

DEFAULT_HOURS, MAX_HOURS = 6, 168
MAX_DIGESTS = 20


def add(db: Database, site: Site, address: str, actor: str, *, queue_url: str, hours: int, quotes: bool) -> Digest:
    """`hours` is the least time between two digests. With `quotes`, they hold a little of what people wrote."""
    address = address.strip()
    if "://" not in address and "@" in address:
        raise Refusal(f"E-mail needs a mail server to send it: mailtos://USER:PASSWORD@HOST?to={address[:100]}")
    digest = Digest(new_id(), site.id, address, by_courier(address), queue_url, hours, quotes, time.time())
    with db.write(site.id) as connection:
        present = digests.of_site(connection, site.id)
        if any(each.address == address for each in present):
            raise Conflict("This address gets the digest already.")
        if len(present) >= MAX_DIGESTS:
            raise Conflict(f"A site can have {MAX_DIGESTS} digests. Remove one first.")
        add_row(connection, digest)
        audit.note(connection, site.id, actor, "digest.add", id=digest.id, service=_service_of(digest))
    return digest


def of_site(db: Database, site: Site) -> list[Digest]:
    return db.ask(digests.of_site, site.id)


def remove(db: Database, site: Site, digest_id: str, actor: str) -> None:
    digest = _require(db, site, digest_id)
    with db.write(site.id) as connection:
        digests.remove(connection, digest.id)
        audit.note(connection, site.id, actor, "digest.remove", id=digest.id, service=_service_of(digest))


def send_test(db: Database, site: Site, digest_id: str) -> None:
    """Sends the digest now, whatever waits. A refusal says why it did not go."""
    digest = _require(db, site, digest_id)
    title, body = composing.message(site, digest, db.ask(composing.waiting, site.id))
    by_courier(digest.address, f"{title} (a test)", body)


def _require(db: Database, site: Site, digest_id: str) -> Digest:
    for digest in of_site(db, site):
        if digest.id == digest_id:
            return digest
    raise NotFound("This site has no such digest.")


def _service_of(digest: Digest) -> str:
    return digest.masked.partition(":")[0]
