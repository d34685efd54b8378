from types import SimpleNamespace

import pytest

from tests.support import ADMIN_KEY, Server
from tests.system.wordpress.blog import VERSIONS, database_server, new_blog
from tests.system.wordpress.chaffwall_site import Site

SET_UPS = {f"{version}{'+akismet' * akismet}": (version, akismet) for version in VERSIONS for akismet in (False, True)}


@pytest.fixture(scope="package")
def database():
    with database_server() as folder:
        yield folder


@pytest.fixture(scope="package")
def server(tmp_path_factory):
    folder = tmp_path_factory.mktemp("chaffwall")
    variables = {"CHAFFWALL_DATA_DIR": str(folder / "data"), "CHAFFWALL_ADMIN_KEY": ADMIN_KEY}
    server = Server(folder / "log", (), variables | {"CHAFFWALL_RETRAIN_SECONDS": "86400"})
    try:
        yield server.ready()
    finally:
        server.stop()


@pytest.fixture(scope="module", params=SET_UPS)
def set_up(request):
    version, akismet = SET_UPS[request.param]
    return SimpleNamespace(version=version, akismet=akismet)


@pytest.fixture(scope="module")
def connected(set_up, database, server):
    """A blog with our plugin, and its site. Whatever a test does, nothing may go to Akismet."""
    with new_blog(database, set_up.version, akismet=set_up.akismet) as blog:
        site = Site(server)
        blog.php("update_option('wordpress_api_key', 'abcdef012345');")  # it was Akismet's customer
        site.connect(blog)
        before = len(blog.log("requests.log"))
        yield blog, site
        assert [url for url in blog.log("requests.log")[before:] if "akismet.com" in url] == []


@pytest.fixture
def blog(connected):
    yield connected[0]
    connected[1].delivered()  # or the blog would still be answering a webhook during the next test


@pytest.fixture
def site(connected):
    return connected[1]
