"""Where fuzzing starts: a few whole inputs for each reader, and the pieces that its patterns look for."""

import gzip
import io
import sqlite3
import zipfile
from collections.abc import Mapping
from contextlib import closing

FIELD_BREAK = "\x1f"
"""Parts a text's input into its content, title, author's name, link and e-mail address, and context."""

PIECES = [
    *("<a href=", "<a ", "</a>", "<img src=", "<p>", "<!--", "-->", "<", ">", '"', "'", "\\", "=", " ", "\n", "\r\n"),
    *("<blockquote>", "</blockquote>", '<div style="display:none">', "[url=", "[/url]", "[quote]", "[/quote]", "[b]"),
    *("[", "]", "](", "(", ")", "**", "_", "`", "~~", "&#", "&#0", "&#x", "&amp;", "&gt;", "0", "65;", "9", "-"),
    *(".", ",", "cheap pills"),
    *("http://", "https://", "hxxp://", "www.", ".com", ".co.uk", " dot ", "(dot)", "xn--", "[::1]", "@", "/", "?"),
    *("%", "%00", "%ff", "&", "+", ":", ";", "|", "{", "}", "$", "#", "a", "A", "a.", "a ", "v1agra", "t.me/", "\t"),
    *("\u0301", "\u0301\u0316", "\u0f73", "㌖", "\u200b", "\u202e", "\u3164", "\ufeff", "\ufdfa"),
    *("ﬃ", "ǅ", "İ", "ß", "²", "①", "٣", "а", "ο", "漢"),
    *("\u1100\u1161", "\u0e01", "𝐚", "🇦", "😀", "点", "。", "\0", FIELD_BREAK, "\\ud83d", "\\u0000", "null", "true"),
    *("1e999", "NaN", "-0", "99999999999999999999", "2024-02-30", "31/12/99", "T25:61", "+99:99", " PM", " GMT+2"),
    *("<![CDATA[", "]]>", '<!DOCTYPE a [<!ENTITY b "c">]>', "&b;", "<item>", "</wp:comment>", "<post>", '""', "sep=;"),
    *("rating", "label", "profile.", "created_at", "version", "author_id", "comment_", "blog_charset=", "utf-7"),
]

_TEXTS = [
    'Thanks! <a href="https://shop.example/a?b=1&amp;c=2">cheap <b>pills</b></a> &#65; <img src="//i.example/a.png">',
    "[url=http://casino.example]best[/url] [quote]> said[/quote] ![a](https://b.example/c_(d)) **bold** `if a<b`",
    "c a s i n o, v1agra and сasinо at shop (dot) com, 赌场点com or www.x.co.uk/y. Call +1 202 555 0100\x1fNice <!--",
    "I was paid for this review.\x1fGood\x1fBest Loans 24\x1fhttp://loans-24.example/go\x1fa.b.c7@mail.example\x1fRye",
    "xKqPzWmLr {hello|hi} %name% ' OR 1=1 --\x1f\x1fQwRtZpLk\x1fhttps://[2001:db8::1]:80/\x1fqw@example.org",
]
_FORMS = [
    "comment_content=Caf%E9+%3Ca+href%3D%5C%22http%3A%2F%2Fa.example%5C%22%3E&blog_charset=ISO-8859-1&user_ip=203.0.113.9"
    "&comment_author=Ann&comment_author_email=a%40example.org&comment_author_url=a.example&akismet_comment_nonce=passed"
    "&blog=https%3A%2F%2Fblog.example&permalink=https%3A%2F%2Fblog.example%2F1&comment_date_gmt=2024-01-05+10%3A00%3A00",
    "comment_type=review&POST_rating=4.5&comment_ID=7&comment_post_ID=3&user_ID=9&user_role=editor&comment_context[]=rye"
    "&honeypot_field_name=hp&hp=x&comment_content=Good&recheck_reason=edit&guid=1&form_token=a.b.c",
    "comment_type=contact-form&contact_form_field_a=Hello&charset=shift_jis&comment_content=%82%A0&user_agent=x",
]
_DATES = [
    *("2024-01-05T10:00:00.5+01:00", "31/12/2024 11:59 PM", "Fri, 05 Jan 2024 10:00:00 GMT+2", "2024年1月5日 10:00"),
    *("45296,5", "1704448800000", "20240105100000", "5.1.24", "January 5, 2024 10:00 (Central European Time)"),
]
_TABLES = [
    'id,author,email,date,rating,content,status,profile.friends\n1,Ann,a@example.org,2024-01-05,4/5,"Good,\n""very""",'
    "approved,3\n2,Bob,,13/01/2024,1 star,<b>Bad</b>,spam,\n",
    "Export\n\nsep=;\nComment;Spam;User ID;Verified;Product\r\nGut;0;7;yes;Kessel\r\n'=1+1;1;8;no;Kessel\r\n",
    '"1","1","Ann",,"https://a.example/",,"2015-07-20 15:41:56","2015-07-20 15:41:56","Spelt?","0","1",,,"0","0"\n',
    "Review Content,Review Score,Review Title,Reviewer Type,Order ID\nIt&#39;s quick,5,A &amp; B,User,7\n",
    "label\ttext\nspam\tWin a prize now\nham\tSee you at six\n",
]
_JSON = [
    '{"content": "Good", "rating": 4, "author_id": "u", "target_id": "k", "label": "ham", "created_at": "2024-01-05"}\n'
    '{"author_id": "u", "profile": {"friends": 3, "region": "x"}, "label": "spam"}\n'
    '{"content": "Hi", "id": "0123456789abcdef01234567", "version": 2, "external_id": 1, "removed": true}\n',
    '{"reviews": [{"body": "Fine", "reviewer": {"name": "Ann", "email": "a@example.org"}, "stars": 4.0}]}',
    '[{"comment_content": "<p>Hi</p>", "comment_approved": "spam", "comment_date_gmt": 1704448800}]',
    '{"comments": [{"commentHex": "a", "url": "/rye", "commenterHex": "b", "markdown": "Spelt?", "state": "approved", '
    '"creationDate": "2021-03-12T11:21:56Z", "pageId": 1}], "commenters": [{"commenterHex": "b", "name": "Ann"}], '
    '"pages": [{"id": 1, "title": "Rye"}]}',
]
_XML = [
    '<?xml version="1.0" encoding="UTF-8"?>\n<rss xmlns:wp="http://wordpress.org/export/1.2/"><channel><item>'
    "<title>Rye</title><wp:post_id>3</wp:post_id>\n<wp:comment><wp:comment_id>1</wp:comment_id><wp:comment_author>Ann"
    "</wp:comment_author><wp:comment_date_gmt>2024-01-05 10:00:00</wp:comment_date_gmt><wp:comment_content>"
    "<![CDATA[Spelt? <b>]]></wp:comment_content><wp:comment_approved>1</wp:comment_approved><wp:commentmeta>"
    "<wp:meta_key>rating</wp:meta_key><wp:meta_value>4</wp:meta_value></wp:commentmeta></wp:comment>\n</item>"
    "</channel></rss>",
    '<disqus xmlns:dsq="http://disqus.com/disqus-internals"><thread dsq:id="1"><title>Rye</title></thread>\n'
    '<post dsq:id="2"><message>Hi &amp; bye</message><createdAt>2024-01-05T10:00:00Z</createdAt><isSpam>true</isSpam>'
    '<author><name>Ann</name><username>ann</username></author><thread dsq:id="1"/></post>\n</disqus>',
]
_SHEETS = [
    '<row r="1"><c r="A1" t="inlineStr"><is><t>content</t></is></c><c r="B1" t="inlineStr"><is><t>rating</t></is></c>'
    '<c r="C1" t="inlineStr"><is><t>date</t></is></c><c r="D1" t="inlineStr"><is><t>spam</t></is></c></row>'
    '<row r="2"><c r="A2" t="inlineStr"><is><t>Good</t></is></c><c r="B2"><v>4.5</v></c><c r="C2"><v>45296.5</v></c>'
    '<c r="D2" t="b"><v>1</v></c></row>'
]
_OFFICE = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
_ISSO = """
    PRAGMA page_size = 512;
    CREATE TABLE threads (id INTEGER PRIMARY KEY, uri, title);
    CREATE TABLE comments (tid, id INTEGER PRIMARY KEY, created, mode, text, author, email, website);
    INSERT INTO threads VALUES (1, '/rye', 'Rye');
    INSERT INTO comments VALUES (1, 1, 1704448800.5, 1, 'Spelt?', 'Ann', 'a@example.org', 'a.example'),
        (1, 2, '2024-01-05', 2, x'4869ff', NULL, 7, NULL);
"""


def zipped(members: Mapping[str, str | bytes]) -> bytes:
    with zipfile.ZipFile(packed := io.BytesIO(), "w") as archive:
        for name, data in members.items():
            archive.writestr(zipfile.ZipInfo(name), data)
    return packed.getvalue()


def workbook_of(rows: bytes) -> bytes:
    """Changing a workbook's packed bytes would only ever break its checksums."""
    link = '<Relationships><Relationship Id="a" Type="{}" Target="{}"/></Relationships>'
    sheets = f'<workbook xmlns:r="{_OFFICE}"><sheets><sheet name="A" sheetId="1" r:id="a"/></sheets></workbook>'
    return zipped(
        {
            "_rels/.rels": link.format(f"{_OFFICE}/officeDocument", "xl/workbook.xml"),
            "xl/workbook.xml": sheets,
            "xl/_rels/workbook.xml.rels": link.format(f"{_OFFICE}/worksheet", "worksheets/a.xml"),
            "xl/worksheets/a.xml": b"<worksheet><sheetData>" + rows + b"</sheetData></worksheet>",
        }
    )


def _isso() -> bytes:
    with closing(sqlite3.connect(":memory:")) as database:
        database.executescript(_ISSO)
        return database.serialize()


def _encoded(texts: list[str]) -> list[bytes]:
    return [text.encode() for text in texts]


_PACKED = gzip.compress(_TABLES[0].encode(), compresslevel=0, mtime=0)
SAMPLES = {
    "text": _encoded(_TEXTS),
    "form": _encoded(_FORMS),
    "date": _encoded(_DATES),
    "csv": [*_encoded(_TABLES), _TABLES[1].encode("utf-16")],
    "json": _encoded(_JSON),
    "xml": _encoded(_XML),
    "xlsx": _encoded(_SHEETS),
    "isso": [_isso()],
    "archive": [_PACKED, zipped({"a.gz": _PACKED, "b/c.json": _JSON[1], "d.zip": zipped({"e.tsv": _TABLES[-1]})})],
}
