import gzip

import pytest

from chaffwall.errors import Refusal
from chaffwall.files.sources import BLOCK


def comment(number, content, approved="1", more="", **meta):
    pairs = "".join(
        f"<wp:commentmeta><wp:meta_key>{key}</wp:meta_key><wp:meta_value>{value}</wp:meta_value></wp:commentmeta>"
        for key, value in meta.items()
    )
    return (
        f"<wp:comment><wp:comment_id>{number}</wp:comment_id><wp:comment_content>{content}</wp:comment_content>"
        f"<wp:comment_approved>{approved}</wp:comment_approved>{more}{pairs}</wp:comment>\n"
    )


def wxr(*comments, post_type="post"):
    return (
        '<?xml version="1.0" encoding="UTF-8"?>\n<rss xmlns:wp="https://wordpress.org/export/1.2/"><channel>\n'
        '<atom:link href="/"/><item><title>Shelves</title><wp:post_id>9</wp:post_id>'
        f"<wp:post_type>{post_type}</wp:post_type>\n{''.join(comments)}</item></channel></rss>\n"
    )


def test_a_comment_with_its_post(read):
    more = "<wp:comment_author_IP>203.0.113.9</wp:comment_author_IP><wp:comment_user_id>0</wp:comment_user_id>"
    text = wxr(comment(5, "<![CDATA[a &amp; <post b]]]]><![CDATA[>]]>", more=more))
    expected = {"external_id": "5", "target_id": "9", "context": "Shelves", "ip": "203.0.113.9", "label": "ham"}
    resaved = text.replace("wp:", "ns0:").replace(":wp", ":ns0")
    for content in (text, resaved, text.encode("utf-16"), "\nWarning: a plugin\n" + text + "<b>0.2 s</b>"):
        result = read(content)
        assert (result.fields, result.skipped) == ([expected | {"content": "a &amp; <post b]]>"}], [])


def test_control_characters_are_repaired_and_reported(read):
    result = read(wxr(comment(1, "One"), comment(2, "<![CDATA[Nice\x11 shelf\0 design.]]>"), comment(3, "Three")))
    assert result.texts == ["One", "Nice shelf design.", "Three"]
    assert result.repairs == [(5, "removed control characters")]


def test_html_that_was_not_escaped_stays_in_the_text(read):
    result = read(wxr(comment(1, 'R&D&nbsp;&#17;&#233; <a href="/x">link</a>')))
    assert result.texts == ['R&D\xa0é <a href="/x">link</a>']
    assert [line for line, _ in result.repairs] == [4]


def test_one_broken_comment_does_not_lose_the_others(read):
    result = read(wxr(comment(1, "One"), comment(2, "a<br>b"), comment(3, "Three")))
    assert [(record.content, record.target_id) for record in result.records] == [("One", "9"), ("Three", "9")]
    assert [line for line, _ in result.skipped] == [5]


def test_a_file_cut_short_is_refused(read):
    with pytest.raises(Refusal, match="line 5: the file was cut short"):
        read(wxr(comment(1, "One"), comment(2, "Two"))[:-60])


def test_exports_joined_end_to_end_are_all_read(read):
    assert read(wxr(comment(1, "One")) + wxr(comment(2, "Two"))).texts == ["One", "Two"]


@pytest.mark.parametrize("shift", range(0, 150, 7))
def test_block_edges_change_nothing(read, shift):
    filler = "<wp:postmeta>" + "x" * (2 * BLOCK - 330 - shift) + "</wp:postmeta>"
    result = read(wxr(filler, comment(1, "<![CDATA[&nbsp;]]>&amp;"), comment(2, "&eacute;")))
    assert (result.texts, result.skipped) == (["&nbsp;&", "é"], [])


def test_only_a_moderators_correction_of_akismet_is_a_label(read):
    comments = comment(1, "a", "0", akismet_result="true"), comment(2, "b", "trash", akismet_user_result="true")
    assert read(wxr(*comments)).labels == [None, "spam"]


def test_woocommerce_reviews_and_replies(read):
    reply = comment(2, "Thanks", more="<wp:comment_parent>1</wp:comment_parent>")
    review, answer = read(wxr(comment(1, "Good", rating="5", verified="1"), reply, post_type="product")).records
    assert (review.kind, review.rating, review.verified, answer.kind) == ("review", 5, True, "comment")


def test_disqus_posts_without_addresses_are_not_one_author(read):
    post = (
        '<post dsq:id="{}"><id/><message><![CDATA[<p>Is there a part two?</p>]]></message><isDeleted>{}</isDeleted>'
        "<isSpam>{}</isSpam><createdAt>2023-06-20T15:18:36Z</createdAt><author><name>Visitor 32</name>"
        '<isAnonymous>true</isAnonymous></author><thread dsq:id="2"/></post>'
    )
    posts = post.format(4, "false", "false") + post.format(5, "true", "true") + post.format(6, "true", "false")
    text = f'<disqus xmlns="http://disqus.com"><thread dsq:id="2"><title>Part one</title></thread>{posts}</disqus>'
    result = read(gzip.compress(text.encode()))
    assert result.labels == ["ham", "spam", None]
    assert [record.external_id for record in result.records] == ["4", "5", "6"]
    assert {(record.context, record.to_item().account) for record in result.records} == {("Part one", None)}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('<!DOCTYPE rss [<!ENTITY a "aaaa">]>' + wxr(comment(1, "&a;")), "entities"),
        (wxr(comment(1, "<b>" * 200)), "nested"),
        (wxr(comment(1, "x" * 4_100_000)), "4,000,000"),
        (wxr('<a b="' + "x" * 4_200_000), "4,000,000"),
        ("<html><body>Please sign in</body></html>", "not an export"),
        ("<rss><channel><item/></channel></rss>", "not an export"),
    ],
    ids=range(6),
)
def test_refusals(read, text, message):
    with pytest.raises(Refusal, match=message):
        read(text)
