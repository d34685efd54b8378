"""Where the comments are in WordPress's WXR and in a Disqus export. Names come without their prefixes."""

from collections.abc import Mapping, Sequence
from typing import Any, TypeAlias

from chaffwall.files.remarks import Row

Slot: TypeAlias = tuple[dict[str, str], str]
"""Where an element's text goes: a map, and a key."""

_ITEM = ("rss", "channel", "item")
_POST = {"title": "post_title", "post_id": "comment_post_ID", "post_type": "post_type", "link": "post_link"}
_COMMENT = {
    f"comment_{name}".casefold(): f"comment_{name}"
    for name in (
        *("id", "author", "author_email", "author_url", "author_IP", "date", "date_gmt", "content", "approved"),
        *("type", "parent", "user_id"),
    )
}
_META = ("rating", "verified", "akismet_user_result")  # akismet_result is a machine's verdict, not a label


class WordPress:
    """rss/channel/item/wp:comment, as a row of the wp_comments table with its post and meta joined."""

    # The elements where reading can start again, and those that enclose each.
    ancestors: Mapping[str, Sequence[str]] = {"item": _ITEM[:2], "post_id": _ITEM, "comment": _ITEM}

    def __init__(self) -> None:
        self._post: dict[str, str] = {}
        self._comment: dict[str, str] = {}
        self._meta: dict[str, str] = {}
        self._line = 0

    def start(self, path: list[str], attributes: dict[str, str], line: int) -> Slot | None:
        match path[2:]:
            case ["item"]:
                self._post = {}
            case ["item", "comment"]:
                self._comment, self._line = {"comment_content": "", "comment_approved": ""}, line
            case ["item", name] if name in _POST:
                return self._post, _POST[name]
            case ["item", "comment", name] if name.casefold() in _COMMENT:
                return self._comment, _COMMENT[name.casefold()]
            case ["item", "comment", "commentmeta", "meta_key"]:
                return self._meta, "key"
            case ["item", "comment", "commentmeta", "meta_value"] if self._meta.get("key") in _META:
                return self._comment, self._meta.pop("key")
        return None

    def end(self, path: list[str]) -> Row | None:
        return (self._line, self._post | self._comment) if path[2:] == ["item", "comment"] else None


_DISQUS_POST = ("message", "createdAt", "isDeleted", "isSpam", "ipAddress")
_DISQUS_AUTHOR = ("name", "username", "email", "isAnonymous")


def _id_in(attributes: dict[str, str]) -> str:
    return next((value for name, value in attributes.items() if name.endswith(":id")), "")


class Disqus:
    """disqus/post, with the title of its thread. A `thread` inside a post is only a reference."""

    ancestors: Mapping[str, Sequence[str]] = {"post": ("disqus",)}

    def __init__(self) -> None:
        self._titles: dict[str, str] = {}
        self._thread = ""
        self._post: dict[str, str] = {}
        self._line = 0

    def start(self, path: list[str], attributes: dict[str, str], line: int) -> Slot | None:
        match path[1:]:
            case ["thread"]:
                self._thread = _id_in(attributes)
            case ["post"]:
                self._post, self._line = {"id": _id_in(attributes)}, line
            case ["post", "thread"]:
                self._post["thread"] = _id_in(attributes)
            case ["post", name] if name in _DISQUS_POST:
                return self._post, name
            case ["post", "author", name] if name in _DISQUS_AUTHOR:
                return self._post, name
        return (self._titles, self._thread) if path[1:] == ["thread", "title"] else None

    def end(self, path: list[str]) -> Row | None:
        return (self._line, self._record()) if path[1:] == ["post"] else None

    def _record(self) -> dict[str, Any]:
        post = self._post
        spam, deleted, guest = (
            post.get(flag, "").casefold() == "true" for flag in ("isSpam", "isDeleted", "isAnonymous")
        )
        return {
            "kind": "comment",
            "external_id": post["id"],
            "target_id": post.get("thread"),
            "context": self._titles.get(post.get("thread", "")),
            "content": post.get("message"),
            "created_at": post.get("createdAt"),
            "author_id": None if guest else post.get("username"),
            "author_name": post.get("name"),
            "author_email": post.get("email"),
            "ip": post.get("ipAddress"),
            "label": "spam" if spam else "deleted" if deleted else "ham",
        }
