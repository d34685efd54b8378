"""Which column holds which field, in the exports that we know and in any other table.

Column names are compared in lower case, as letters and digits alone. Where a field lists several columns, each row
uses the first that has a value.
"""

import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeAlias
from urllib.parse import unquote

from chaffwall.classifiers.item import Kind
from chaffwall.classifiers.text.markup import unescape
from chaffwall.domain import FileRecord

Fields: TypeAlias = dict[str, Any]


def plain(name: str) -> str:
    return re.sub(r"[\W_]+", "", name.casefold())


@dataclass(frozen=True)
class Layout:
    name: str
    marks: str  # the columns that give it away
    columns: dict[str, str]
    kind: Kind | None = None
    finish: Callable[[Fields], None] | None = None  # also takes out the entries of `columns` that are not fields
    null: tuple[str, ...] = ()  # how its dumps spell no value


def _finish_wordpress(fields: Fields) -> None:
    comment_type = fields.pop("type", "").casefold()
    if comment_type in ("order_note", "webhook_delivery", "action_log", "note"):
        raise ValueError(f"WordPress's type {comment_type} is a private record, not a comment")
    if fields.get("author_id") == "0":
        del fields["author_id"]
    on_product = fields.pop("post_type", "") == "product" and comment_type not in ("pingback", "trackback")
    if fields.pop("parent", "0") != "0":  # in a shop, the merchant's or another customer's reply
        fields.setdefault("kind", "review" if "rating" in fields else "comment")
    elif on_product or comment_type == "review":
        fields.setdefault("kind", "review")
    # A moderator's correction of Akismet outlives the comment's move to the trash.
    if (corrected := {"true": "spam", "false": "ham"}.get(fields.pop("correction", ""))) and "label" not in fields:
        fields |= {"label": corrected, "removed": corrected == "ham" and fields.get("removed", False)}


def _finish_yotpo(fields: Fields) -> None:
    """Real exports call every reviewer a "User", so a buyer shows by the order. Their texts are escaped for HTML."""
    reviewer, order = fields.pop("reviewer_type", ""), fields.pop("order", None)
    if reviewer or order:
        fields.setdefault("verified", bool(order) or plain(reviewer) == "verifiedbuyer")
    fields |= {name: unescape(fields[name]) for name in ("content", "title", "context") if name in fields}


def _finish_play(fields: Fields) -> None:
    if found := re.search(r"reviewId=([^&#]+)|ReviewPlace:id=([^&#]+)", fields.pop("link", "")):
        fields.setdefault("external_id", unquote(found[1] or found[2]))


_WORDPRESS = {
    "external_id": "commentid",
    "target_id": "commentpostid productsku postlink",
    "context": "posttitle producttitle",
    "content": "commentcontent",
    "author_id": "userid commentuserid",
    "author_name": "commentauthor",
    "author_email": "commentauthoremail",
    "author_url": "commentauthorurl",
    "ip": "commentauthorip",
    "user_agent": "commentagent",
    "created_at": "commentdategmt commentdate",
    "label": "commentapproved",
    "title": "title",
    "rating": "rating",
    "verified": "verified",
    "type": "commenttype",
    "parent": "commentparent",
    "post_type": "posttype",
    "correction": "akismetuserresult",
}
KNOWN = (
    # First, since its "Comment Content", the shop's reply, would pass for WooCommerce's text.
    Layout(
        "Yotpo",
        "reviewcontent reviewscore",
        {
            "external_id": "reviewid",
            "content": "reviewcontent",
            "title": "reviewtitle",
            "rating": "reviewscore",
            "created_at": "reviewcreationdate",
            "label": "reviewstatus",
            "author_name": "reviewerdisplayname",
            "author_email": "revieweremail",
            "target_id": "productid producthandle productsku",
            "context": "producttitle",
            "reviewer_type": "reviewertype",
            "order": "orderid",
        },
        "review",
        _finish_yotpo,
    ),
    Layout("WooCommerce", "commentcontent productsku", _WORDPRESS, "review", _finish_wordpress),
    *(
        Layout("WordPress", marks, _WORDPRESS, None, _finish_wordpress, ("NULL", "\\N"))
        for marks in ("commentpostid", "commentapproved", "commentcontent commentauthor")
    ),
    Layout(
        "Judge.me",
        "body reviewdate reviewername producthandle",
        {
            "content": "body",
            "title": "title",
            "rating": "rating",
            "created_at": "reviewdate",
            "label": "curated",
            "author_name": "reviewername",
            "author_email": "revieweremail",
            "target_id": "productid producthandle",
            "ip": "ipaddress",
        },
        "review",
    ),
    Layout(
        "Shopify Product Reviews",
        "producthandle state body author",
        {
            "content": "body",
            "title": "title",
            "rating": "rating",
            "created_at": "createdat",
            "label": "state",
            "author_name": "author",
            "author_email": "email",
            "target_id": "producthandle",
        },
        "review",
    ),
    Layout(
        "Trustpilot service reviews",
        "reviewcontent reviewstars",
        {
            "external_id": "reviewid",
            "content": "reviewcontent",
            "title": "reviewtitle",
            "rating": "reviewstars",
            "created_at": "reviewcreatedutc",
            "author_id": "reviewconsumeruserid reviewuserid",
            "author_name": "reviewusername",
            "author_email": "reviewuseremail",
            "target_id": "locationname domainurl",
        },
        "review",
    ),
    Layout(
        "Trustpilot product reviews",
        "content stars consumername",
        {
            "external_id": "reviewid",
            "content": "content",
            "rating": "stars",
            "created_at": "createdat",
            "author_name": "consumername",
            "author_email": "consumeremail",
            "target_id": "productsku productname",
            "context": "productname",
        },
        "review",
    ),
    Layout(
        "Google Play Console",
        "packagename starrating",
        {
            "content": "reviewtext",
            "title": "reviewtitle",
            "rating": "starrating",
            "created_at": "reviewsubmitdateandtime reviewsubmitmillissinceepoch",
            "target_id": "packagename",
            "link": "reviewlink",
        },
        "review",
        _finish_play,
    ),
    Layout(
        "App Store Connect",
        "attributesrating",
        {
            "external_id": "id",
            "content": "attributesbody",
            "title": "attributestitle",
            "rating": "attributesrating",
            "created_at": "attributescreateddate",
            "author_name": "attributesreviewernickname",
        },
        "review",
    ),
    Layout(
        "Amazon 2023",
        "parentasin userid",
        {
            "content": "text",
            "title": "title",
            "rating": "rating",
            "verified": "verifiedpurchase",
            "created_at": "timestamp",
            "author_id": "userid",
            "target_id": "parentasin asin",
            "label": "label",
        },
        "review",
    ),
    Layout(
        "Amazon 2014 and 2018",
        "reviewerid asin overall",
        {
            "content": "reviewtext",
            "title": "summary",
            "rating": "overall",
            "verified": "verified",
            "created_at": "unixreviewtime",
            "author_id": "reviewerid",
            "author_name": "reviewername",
            "target_id": "asin",
            "label": "label class",
        },
        "review",
    ),
    Layout(
        "Yelp",
        "reviewid userid businessid text",
        {
            "external_id": "reviewid",
            "content": "text",
            "rating": "stars rating",
            "created_at": "date",
            "author_id": "userid",
            "target_id": "businessid",
            "label": "label flagged",
        },
        "review",
    ),
    Layout(
        "Remark42",
        "locatorurl userid",
        {
            "external_id": "id",
            "content": "orig text",
            "created_at": "time",
            "author_id": "userid",
            "author_name": "username",
            "target_id": "locatorurl",
            "context": "title",
            "removed": "delete",
        },
        "comment",
    ),
    Layout(
        "Isso",  # its addresses end in a zero byte, which would make neighbours one visitor
        "tid mode text",
        {
            "external_id": "id",
            "content": "text",
            "created_at": "created",
            "label": "mode",
            "author_name": "author",
            "author_email": "email",
            "author_url": "website",
            "target_id": "uri tid",
            "context": "title",
        },
        "comment",
    ),
)

OWN = Layout("Chaffwall", "", {name: plain(name) for name in FileRecord.model_fields})
OWN_COLUMNS = frozenset((*OWN.columns.values(), "verdict", "score", "reasons", "signals", "model"))

# Here one column serves a field for the whole table: the first of these that it has.
ANY_TABLE = Layout(
    "table",
    "",
    {name: plain(name) for name in FileRecord.model_fields if name not in ("id", "version")}
    | {
        "content": "content text body comment review message commenttext commentcontent commentbody reviewtext "
        "reviewcontent reviewbody",
        "title": "title reviewtitle reviewheadline headline subject summary",
        "rating": "rating stars starrating reviewrating reviewstars reviewscore overall",
        "verified": "verified verifiedpurchase verifiedbuyer",
        "external_id": "externalid commentid reviewid id",
        "target_id": "targetid productid prodid postid articleid itemid businessid restaurantid hotelid videoid "
        "threadid pageid asin productsku sku producthandle target product post hotel permalink productname",
        "context": "context posttitle producttitle pagetitle productname",
        "author_id": "authorid userid reviewerid customerid accountid",
        "author_name": "authorname author reviewername reviewer username customername displayname user name nickname",
        "author_email": "authoremail email revieweremail useremail customeremail emailaddress",
        "author_url": "authorurl website homepage",
        "ip": "ip ipaddress authorip userip",
        "created_at": "createdat date reviewdate commentdate created datecreated createddate datetime timestamp "
        "publishedat postedat submittedat time",
        "label": "label class isspam spam isfake deceptive flagged status state approved published",
        "profile.followers": "followers",
        "profile.following": "following",
        "profile.updates": "updates",
    },
)
