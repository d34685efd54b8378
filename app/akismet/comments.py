"""From a form to a record. This is the allow-list: WordPress also sends passwords and headers, which are never read."""

import re
from datetime import datetime
from functools import lru_cache
from urllib.parse import quote_plus

from pydantic import TypeAdapter, ValidationError

from chaffwall.akismet.form import Form
from chaffwall.akismet.matching import Mention
from chaffwall.domain import MAX_ID, MAX_LINE, MAX_TEXT, Moment, Record

# Each field of the record, its length, and the form's names for it, of which the first with a value counts.
_FIELDS = (
    ("external_id", MAX_ID, (b"external_id", b"comment_ID")),
    ("target_id", MAX_ID, (b"comment_post_ID", b"permalink")),  # imports from WordPress know a post by its number
    ("author_id", MAX_ID, (b"user_ID", b"user_id")),
    ("author_name", MAX_LINE, (b"comment_author",)),
    ("author_email", MAX_ID, (b"comment_author_email",)),
    ("author_url", MAX_LINE, (b"comment_author_url",)),
    ("user_role", MAX_ID, (b"user_role",)),
    ("ip", MAX_ID, (b"user_ip", b"comment_author_IP")),
    ("user_agent", MAX_LINE, (b"user_agent", b"comment_agent")),
    ("form_token", MAX_ID, (b"form_token",)),
)
_PRIVATE_KINDS = {"contact-form": "message", "contact_form": "message", "message": "message", "signup": "signup"}
_SLASHED_FIELDS = ("content", "author_name", "author_email", "author_url")
_SLASHED = re.compile(r"""(?:[^\\'"]++|\\[\\'"])*+""")
_SLASH = re.compile(r"\\(.)")
_RATING = re.compile(r"[1-4](\.[0-9]+)?|5(\.0+)?")
_HOST = re.compile(r"(?:https?://)?(?:[^/@]*@)?(\w[\w.:-]*)", re.IGNORECASE)
_MOMENT: TypeAdapter[datetime] = TypeAdapter(Moment)
_TEST_NAMES = ("akismet-guaranteed-spam", "viagra-test-123")
_TEST_EMAIL = "akismet-guaranteed-spam@example.com"


def read_comment(form: Form) -> tuple[Mention, bool]:
    """The comment, and whether its text had to be cut."""
    content = form.text(b"comment_content", MAX_TEXT + 1)
    if further := form.texts(b"contact_form_field_", MAX_TEXT + 1):  # Jetpack's fields besides the message
        content = "\n\n".join(filter(None, (content, *further)))
    fields = {"content": content[:MAX_TEXT]}
    for field, limit, names in _FIELDS:
        for name in names:
            if (value := form.text(name, limit)) and value != "0":  # WordPress's way to say none
                fields[field] = value
                break
    if b"akismet_comment_nonce" in form:  # WordPress's first check, which sees a form's values as PHP slashed them
        fields |= {name: _unslashed(fields[name]) for name in _SLASHED_FIELDS if name in fields}
    if (comment_type := type_of(form)) in _PRIVATE_KINDS:
        fields["kind"] = _PRIVATE_KINDS[comment_type]
    elif _RATING.fullmatch(rating := form.text(b"POST_rating", 10) or form.text(b"rating", 10)):
        fields["rating"] = rating
    elif comment_type == "review":
        fields["kind"] = "review"
    if contexts := form.texts(b"comment_context", MAX_LINE):  # repeated plainly, or with brackets
        fields["context"] = ", ".join(contexts)[:MAX_LINE]
    if honeypot := _honeypot(form):
        fields["honeypot"] = honeypot
    permalink = form.text(b"permalink")
    fields["site_url"] = f"{blog_of(form)} {_host_of(permalink[:300]) if '://' in permalink else ''}"
    record = Record.model_validate({"form_token": False, **fields})  # few clients could pass one on
    if date := form.text(b"comment_date_gmt", 40):
        record.created_at = _moment(date)
    is_edit = form.text(b"recheck_reason") == "edit"
    return Mention(record, permalink, form.text(b"guid"), is_edit), len(content) > MAX_TEXT


def tells_of_a_comment(form: Form) -> bool:
    return b"comment_content" in form or b"guid" in form or any(name in form for *_, names in _FIELDS for name in names)


def type_of(form: Form) -> str:
    return form.text(b"comment_type") or form.text(b"content_type")


def is_editors_note(form: Form) -> bool:
    """WordPress keeps editors' private Notes as comments, and Akismet's plugin sends them as such."""
    return b"comment_post_ID" in form and form.text(b"comment_type") == "note"


def blog_of(form: Form) -> str:
    """The blog's host, by which a key's counts are kept."""
    return _host_of(form.text(b"blog", 300))


def is_test_spam(record: Record) -> bool:
    """The authors that clients use to see a `true`."""
    return record.author_name in _TEST_NAMES or record.author_email == _TEST_EMAIL


@lru_cache(maxsize=1024)
def _host_of(blog: str) -> str:
    return found[1].lower() if (found := _HOST.match(blog.strip())) else ""


def _unslashed(text: str) -> str:
    """Comments through WordPress's REST API have no added slashes, and keep their own."""
    return _SLASH.sub(r"\1", text) if "\\" in text and _SLASHED.fullmatch(text) else text


def _honeypot(form: Form) -> str:
    filled = form.text(b"POST_ak_hp_textarea")
    if not filled and (named := form.text(b"honeypot_field_name")):
        name = quote_plus(named).encode()
        return form.text(name) or form.text(b"POST_" + name)
    return filled


def _moment(date: str) -> datetime | None:
    try:
        return _MOMENT.validate_python(date)
    except ValidationError:
        return None  # such as WordPress's 0000-00-00; no reason to leave a comment unchecked
