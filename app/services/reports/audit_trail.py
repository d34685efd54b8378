"""The audit trail, as sentences with names and values."""

from collections import defaultdict
from collections.abc import Mapping
from typing import Any, NamedTuple

from sqlalchemy import Connection

from chaffwall.domain import SAID
from chaffwall.services.decisions import history
from chaffwall.services.wording import count
from chaffwall.store import audit, decisions, lists
from chaffwall.store.access import keys
from chaffwall.store.access.sites import Site
from chaffwall.store.engine.paging import Page
from chaffwall.store.tables import AuditEntry

_SENTENCES = {
    "site.create": "Added the site {name}.",
    "key.issue": "Issued the {role} key {name}.",
    "key.revoke": "Revoked the {role} key {name}.",
    "list.block": "Blocked the {kind} {value}.",
    "list.allow": "Allowed the {kind} {value}.",
    "list.remove": "Took the {kind} {value} off the {list} list.",
    "webhook.add": "Added a webhook to {host}.",
    "webhook.remove": "Removed a webhook to {host}.",
    "digest.add": "Added a digest by {service}.",
    "digest.remove": "Removed a digest by {service}.",
    "user.add": "Added the {role} {name}.",
    "user.role": "Gave {name} the role {role}.",
    "user.remove": "Took away the access of {name}.",
    "user.password": "Set a new password for {name}.",
    "user.own_password": "Changed their own password.",
    "user.sign_out": "Signed {name} out everywhere.",
    "model.roll_back": "Rolled back to the model {to}.",
    "model.lift_rollback": "Let the schedule retrain again.",
    "folder.purge": "Emptied the {folder} folder. Submissions: {submissions}.",
    "job.purge": "Asked for the rest of a large folder to be emptied.",
    "job.retrain": "Asked for a retraining.",
    "job.graph-scan": "Asked for a scan of the reviews.",
    "job.import": "Asked for an import.",
    "job.import-preview": "Previewed a file.",
    "import": "Imported {files}: read {read}, added {added}, relabelled {relabelled} and skipped {skipped}.",
    "export": "Exported everything as {format}.",
    "restore": "Restored the backup {file}.",
    "author.export": "Exported an author's data. Submissions: {submissions}.",
    "author.erase": "Erased an author. Submissions: {submissions}.",
    "submission.delete": "Deleted a submission for good.",
    # Entries from before there were decisions.
    "submission.remove": "Removed {ids}.",
    "submission.restore": "Restored {ids}.",
    "labels.revoke": "Withdrew the labels given by {giver}: {labels} in all.",
    "ring.label": "Marked a ring as {label}.",
}
_UNRECORDED = {"files": "a file", "host": "a site", "kind": "entry", "list": "allow or block"}


class AuditLine(NamedTuple):
    entry: AuditEntry
    who: str
    text: str


def page(connection: Connection, site: Site, *, cursor: int | None, limit: int) -> Page[AuditLine]:
    entries, after = audit.page(connection, site.id, cursor=cursor, limit=limit)
    names = history.names_of(
        connection, site, {a for entry in entries for a in (entry.actor, entry.detail.get("giver"))}
    )
    made = decisions.by_id(connection, site.id, {entry.detail.get("decision", "") for entry in entries})
    said = {told.decision.id: told.text for told in history.told(connection, site, list(made.values()))}
    # Early entries hold only the id of a key or a list entry.
    things: dict[str, dict[str, Any]] = {
        key.id: {"name": key.name or key.id, "role": key.role} for key in keys.of_site(connection, site.id)
    }
    if any(entry.action.startswith("list.") and "value" not in entry.detail for entry in entries):
        things |= {each.id: {"value": each.value} for each in lists.of_site(connection, site.id)}

    def sentence(entry: AuditEntry) -> str:
        if text := said.get(entry.detail.get("decision", "")):
            return f"Undid this: {text}" if entry.action.endswith(".undo") else text
        return _sentence(entry.action, entry.detail | things.get(entry.detail.get("id", ""), {}), names)

    return Page([AuditLine(entry, names[entry.actor], sentence(entry)) for entry in entries], after)


def _sentence(action: str, detail: dict[str, Any], names: Mapping[str | None, str]) -> str:
    if action == "settings.change":
        changes = [f"{name.replace('_', ' ')} to {_in_words(value)}" for name, value in detail["changes"].items()]
        return f"Set {' and '.join(changes)}." if changes else "Saved the settings unchanged."
    values = {name: _in_words(value) for name, value in detail.items()}
    if action not in _SENTENCES:
        facts = ", ".join(f"{name.replace('_', ' ')} {value}" for name, value in values.items())
        return ": ".join(filter(None, (action.replace(".", " ").replace("_", " ").capitalize(), facts))) + "."
    values |= {name: f"“{values[name]}”" for name in ("name", "value") if name in values}
    values |= {"ids": count(len(detail.get("ids", ())), "submission"), "giver": names[detail.get("giver")]}
    values |= {"label": SAID.get(detail.get("label", ""), "")}
    return _SENTENCES[action].format_map(defaultdict(lambda: "(not recorded)", _UNRECORDED | values))


def _in_words(value: object) -> str:
    if isinstance(value, bool) or value is None:
        return "on" if value else "off"
    if isinstance(value, list | tuple):
        return ", ".join(map(_in_words, value)) or "nothing"
    return f"{value:,}" if isinstance(value, int) else f"{value:g}" if isinstance(value, float) else str(value)
