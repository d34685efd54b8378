import json
import sqlite3

import pytest

AT = "2024-03-14T18:00:00Z"
REVIEW = {"kind": "review", "content": "Boils fast", "rating": 4, "created_at": AT}
TITLED = REVIEW | {"title": "Good"}
ANN = {"author_name": "Ann", "author_email": "ann@example.org"}
WORDPRESS = (
    "comment_ID,comment_post_ID,comment_author,comment_author_email,comment_author_url,comment_author_IP,"
    "comment_date,comment_date_gmt,comment_content,comment_approved,comment_agent,comment_type,user_id\n"
)
JUDGE_ME = (
    "title,body,rating,review_date,source,curated,reviewer_name,reviewer_email,product_id,product_handle,reply,"
    "ip_address\nGood,Boils fast,4,2024-03-14 18:00:00 UTC,web,{},Ann,ann@example.org,,kettle,Thanks,203.0.113.9\n"
)
CASES = {
    "WordPress": (
        WORDPRESS + "5,9,Ann,ann@example.org,NULL,203.0.113.9,2024-03-14 18:00:00,0000-00-00 00:00:00,Hi,spam,UA,,0\n",
        ANN
        | {"external_id": "5", "target_id": "9", "ip": "203.0.113.9", "created_at": AT, "content": "Hi"}
        | {"label": "spam", "user_agent": "UA"},
    ),
    "WooCommerce": (
        "comment_ID,comment_post_ID,product_SKU,comment_date_gmt,comment_content,comment_approved,comment_parent,"
        "user_id,rating,verified\n5,9,K1,3/14/2024 18:00,Boils fast,1,0,2,4,1\n",
        REVIEW | {"external_id": "5", "target_id": "9", "author_id": "2", "verified": True, "label": "ham"},
    ),
    "a merchant's reply": (
        "comment_ID,product_SKU,comment_content,comment_approved,comment_parent,rating\n6,K1,Thanks,0,5,0\n",
        {"kind": "comment", "external_id": "6", "target_id": "K1", "content": "Thanks"},
    ),
    "Judge.me": (JUDGE_ME.format("ok"), TITLED | ANN | {"target_id": "kettle", "ip": "203.0.113.9", "label": "ham"}),
    "Shopify": (
        "product_handle,state,rating,title,author,email,location,body,reply,created_at,replied_at\n"
        "kettle,unpublished,4,Good,Ann,ann@example.org,,Boils fast,Thanks,2024-03-14 14:00:00 -0400,\n",
        TITLED | ANN | {"target_id": "kettle", "created_at": "2024-03-14T14:00:00-04:00"},
    ),
    "Yotpo": (
        "Review ID,Review Creation Date,Review Status,Review Score,Review Title,Review Content,Reviewer Display Name,"
        "Reviewer Email,Reviewer Type,Product ID,Comment Content\n"
        f"5,{AT},Rejected,4,Good,Boils fast,Ann,ann@example.org,verified_buyer,9,Thanks\n",
        TITLED | ANN | {"external_id": "5", "target_id": "9", "verified": True, "removed": True},
    ),
    "Trustpilot service": (
        "Review Id,Review Created (UTC),Review Username,Review Title,Review Content,Review Stars,Domain URL\n"
        "5,2024-03-14 18:00:00,Ann,Good,Boils fast,4,example.org\n",
        TITLED | {"external_id": "5", "author_name": "Ann", "target_id": "example.org"},
    ),
    "Trustpilot product": (
        f"review_id,stars,content,consumer_name,product_name,product_sku,created_at\n5,4,Boils fast,Ann,Kettle,K1,{AT}",
        REVIEW | {"external_id": "5", "author_name": "Ann", "target_id": "K1", "context": "Kettle"},
    ),
    "Google Play": (
        (
            "Package Name,Device,Review Submit Date and Time,Star Rating,Review Title,Review Text,Developer Reply Text,"
            f"Review Link\r\norg.example,x,{AT},4,,Boils fast,Thanks,https://example.org/r?reviewId=a%3A1&c=2\r\n"
        ).encode("utf-16"),
        REVIEW | {"external_id": "a:1", "target_id": "org.example"},
    ),
    "App Store": (
        {
            "data": [
                {
                    "id": "5",
                    "attributes": {"rating": 4, "title": None, "body": "Boils fast", "createdDate": AT}
                    | {"reviewerNickname": "Ann"},
                }
            ],
            "links": {"next": None},
        },
        REVIEW | {"external_id": "5", "author_name": "Ann"},
    ),
    "Amazon 2023": (
        {"rating": 4.0, "title": "Good", "text": "Boils fast", "images": [], "asin": "B1", "parent_asin": "B0"}
        | {"user_id": "U", "timestamp": 1710439200000, "verified_purchase": False},
        TITLED | {"author_id": "U", "target_id": "B0", "verified": False},
    ),
    "Amazon 2018": (
        {"reviewerID": "U", "asin": "B1", "reviewText": "Boils fast", "summary": "Good", "overall": 4.0}
        | {"unixReviewTime": 1710439200, "vote": "1,024"},
        TITLED | {"author_id": "U", "target_id": "B1"},
    ),
    "Yelp": (
        {"review_id": "5", "user_id": "U", "business_id": "B", "stars": 4, "date": "2024-03-14 18:00:00"}
        | {"text": "Boils fast", "votes": {"cool": 1}},
        REVIEW | {"external_id": "5", "author_id": "U", "target_id": "B"},
    ),
    "Yelp, labelled": (
        f"date,reviewID,reviewerID,reviewContent,rating,flagged,restaurantID\n{AT},5,U,Boils fast,4,YR,B\n",
        {"content": "Boils fast", "rating": 4, "created_at": AT}
        | {"external_id": "5", "author_id": "U", "target_id": "B", "label": "spam"},
    ),
    "Remark42": (
        '{"version": 1, "users": [], "posts": []}\n{"id": "5", "text": "<p>Hi</p>", "orig": "Hi", "delete": true, '
        f'"user": {{"name": "Ann", "id": "u", "ip": "ab12"}}, "locator": {{"url": "/a"}}, "time": "{AT}"}}\n',
        {"kind": "comment", "external_id": "5", "content": "Hi", "author_id": "u", "author_name": "Ann"}
        | {"target_id": "/a", "created_at": AT, "removed": True},
    ),
    "phpMyAdmin": (
        [{"type": "header"}, {"type": "table", "data": [{"comment_content": "Hi", "comment_approved": "1"}]}],
        {"content": "Hi", "label": "ham"},
    ),
}


@pytest.mark.parametrize("name", CASES)
def test_known_exports(read, name):
    content, expected = CASES[name]
    result = read(json.dumps(content) if isinstance(content, dict | list) else content)
    assert (result.fields, result.skipped) == ([expected], [])


def test_hidden_or_deleted_is_not_spam(read):
    rows = "".join(f"{n},9,,,,,,,Hi,{status},,,0\n" for n, status in enumerate(["1", "0", "trash", "post-trashed"]))
    result = read(WORDPRESS + rows + "7,9,,,,,,,Paid,1,,order_note,0\n")
    assert result.labels == ["ham", None, None, None]
    assert "private" in result.skipped[0][1]


def test_judge_me_spam_needs_the_owners_word(read):
    result = read(JUDGE_ME.format("spam"))
    assert result.labels == [None]
    assert "--spam-value spam" in result.notes
    assert read(JUDGE_ME.format("spam"), spam_values=["spam"]).labels == ["spam"]


def test_isso(read):
    database = sqlite3.connect(":memory:")
    database.executescript(
        "CREATE TABLE threads (id, uri, title); INSERT INTO threads VALUES (1, '/a', 'A post');"
        "CREATE TABLE comments (tid, id, created, mode, remote_addr, text, author, email, website);"
        "INSERT INTO comments VALUES (1, 5, 1710439200.0, 1, '203.0.113.0', 'Hi', 'Ann', 'ann@example.org', NULL),"
        "(1, 6, 1710439200.0, 2, NULL, 'Waiting', NULL, NULL, NULL);"
    )
    result = read(database.serialize())
    assert result.labels == ["ham", None]
    assert result.fields[0] == ANN | {
        **{"kind": "comment", "external_id": "5", "content": "Hi", "created_at": AT},
        **{"target_id": "/a", "context": "A post", "label": "ham"},
    }
