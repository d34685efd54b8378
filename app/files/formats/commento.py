"""Commento's and Comentario's exports: one JSON document, whose comments name their authors and pages by id."""

import re
from collections.abc import Callable, Iterator
from typing import Any

from chaffwall.files.remarks import Remark, Row

_ARRAY = re.compile(r'"(pages|comments|commenters)"\s*:\s*\[')
_OWN_KEY = re.compile(r'"(commenterHex|userCreated|commenters|countComments)"\s*:')
_NOBODY = re.compile("anonymous|[0-]*")


def is_export(head: str) -> bool:
    return head.startswith("{") and bool(_ARRAY.search(head) and _OWN_KEY.search(head))


def commento_rows(array: Callable[[str], Iterator[Row | Remark]]) -> Iterator[Row | Remark]:
    """`array` reads the elements of the document's array of that name."""
    authors, pages = (
        {str(row[1].get("commenterHex") or row[1].get("id")): row[1] for row in array(name) if isinstance(row, tuple)}
        for name in ("commenters", "pages")
    )
    for row in array("comments"):
        if isinstance(row, Remark):
            yield row
            continue
        line, comment = row
        author_id = str(comment.get("commenterHex") or comment.get("userCreated") or "")
        is_guest = _NOBODY.fullmatch(author_id)
        author, page = {} if is_guest else authors.get(author_id, {}), pages.get(str(comment.get("pageId")), {})
        link = author.get("link") or author.get("websiteUrl")
        record = {
            "kind": "comment",
            "external_id": comment.get("commentHex") or comment.get("id"),
            "target_id": page.get("path") or comment.get("path") or comment.get("url"),
            "context": page.get("title"),
            "content": comment.get("markdown") or comment.get("html"),
            "created_at": comment.get("creationDate") or comment.get("createdTime"),
            "author_id": None if is_guest else author_id,
            "author_name": comment.get("authorName") or author.get("name"),
            "author_email": author.get("email"),
            "author_url": None if link == "undefined" else link,
            "label": _status(comment),
        }
        yield line, record


def _status(comment: dict[str, Any]) -> str | None:
    if comment.get("deleted") or comment.get("isDeleted"):
        return "deleted"
    if "state" in comment:
        return "ham" if comment["state"] == "approved" else None  # "flagged" is a filter's opinion, not a person's
    return "ham" if comment.get("isApproved") else None if comment.get("isPending") else "rejected"
