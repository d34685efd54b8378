"""The same fifty comments, posted by a script and typed in a browser. They are model-written."""

from pathlib import Path

from playwright.sync_api import expect

from chaffwall.services.verdicts.evidence.form_evidence import INSTANT_SECONDS
from tests.system.wordpress.chaffwall_site import Site

TEXTS = Path(__file__).with_name("honest.txt").read_text().splitlines()
FOLDERS = {"ham": "approved", "hold": "unapproved", "spam": "spam"}
TABS = 10


def folders(blog, post):
    query = f"['post_id' => {post}, 'status' => 'any']"
    found = blog.php(
        f"return array_map(fn($c) => [$c->comment_content, wp_get_comment_status($c)], get_comments({query}));"
    )
    return dict(found)


def test_a_script_gets_nothing_published_and_a_typist_the_verdicts_of_the_texts(blog, site, server, browser):
    new_post = "return wp_insert_post(['post_title' => 'Bread', 'post_status' => 'publish']);"
    attacked, read = blog.php(new_post), blog.php(new_post)
    records = [{"content": text, "author_name": "Robin", "context": "Bread"} for text in TEXTS]
    alone = Site(server).api.post("/v1/submissions/batch?dry_run=true", json={"items": records}).json()["results"]
    expected = {text: FOLDERS[result["verdict"]] for text, result in zip(TEXTS, alone, strict=True)}
    assert len(TEXTS) == 50 and list(expected.values()).count("approved") >= 45

    for text in TEXTS:
        blog.comment(text, "Robin", comment_post_ID=attacked, form_token=None)

    assert len(posted := folders(blog, attacked)) == 50 and "approved" not in posted.values()

    cached = blog.visitor.get(f"/?p={read}").text  # every reader gets this one copy, as from a page cache
    with browser.new_context(viewport={"width": 400, "height": 300}) as readers, blog.option("test_stay", 1):
        # To save time, the theme's pictures, fonts and scripts are not loaded, nor is the page after each comment.
        allowed = f"'unsafe-inline' {blog.url}/wp-admin/ {blog.url}/wp-content/plugins/"
        headers = {"Content-Security-Policy": f"default-src {allowed}"}
        readers.route(
            f"{blog.url}/?p=*", lambda route: route.fulfill(body=cached, content_type="text/html", headers=headers)
        )
        tabs = [readers.new_page() for _ in range(TABS)]
        for start in range(0, len(TEXTS), TABS):
            for n, tab in enumerate(tabs, start):
                tab.goto(f"{blog.url}/?p={read}")
                tab.focus("#comment")
                for typed in (TEXTS[n], "Robin", f"reader{n}@example.org"):
                    tab.keyboard.insert_text(typed)
                    tab.keyboard.press("Tab")
            for tab in tabs:  # a token's age counts from when the server gave it
                expect(tab.locator("[name=form_token]")).not_to_have_value("")
            tabs[-1].wait_for_timeout(1000 * INSTANT_SECONDS)
            for tab in tabs:
                with tab.expect_response("**/wp-comments-post.php"):
                    tab.keyboard.press("Enter")

    assert folders(blog, read) == expected
