"""Debian's WordPress with its bundled Akismet and our plugin, on a MariaDB of its own. It can reach only loopback."""

import getpass
import json
import os
import shutil
import socket
import subprocess
import tempfile
from contextlib import ExitStack, contextmanager
from pathlib import Path

import httpx
from selectolax.lexbor import LexborHTMLParser

from benchmarks.rig.processes import wait_until
from tests.support import require

DEBIAN = Path("/usr/share/wordpress")
PLUGIN = Path(__file__).parents[2] / "app" / "akismet" / "wordpress" / "chaffwall.php"
PASSWORD = "a password for tests"
_PATH = os.pathsep.join((os.environ["PATH"], "/usr/sbin"))
_TEST_PLUGIN = """<?php
add_action('init', fn() => register_post_type('product', ['public' => true, 'supports' => ['comments']]));
add_filter('pre_wp_mail', '__return_true');
add_filter('comment_flood_filter', '__return_false', 99);
add_filter('rest_allow_anonymous_comments', '__return_true');
// While this option is set, Chaffwall seems to be down.
add_filter('pre_http_request', fn($answer, $args) =>
    get_option('outage') && isset($args['headers']['X-Chaffwall-Plugin']) ? new WP_Error('outage') : $answer, 1, 2);
"""
_INSTALL = f"""
require ABSPATH . 'wp-admin/includes/upgrade.php';
wp_install('Bread', 'admin', 'admin@example.org', false, '', '{PASSWORD}');
update_option('comment_previously_approved', 0);
update_option('show_avatars', 0);
update_option('permalink_structure', '');
"""


class WordPress:
    def __init__(self, folder, url):
        self.folder, self.url = folder, url
        self.visitor, self.admin = (httpx.Client(base_url=url, timeout=120, trust_env=False) for _ in range(2))
        # With ABSPATH set first, Debian's files run in place but read this folder's wp-config.php.
        self.command = ["php", "-d", f"auto_prepend_file={folder}/first.php", "-d", "disable_functions=gethostbynamel"]

    def php(self, code, before=""):
        """Runs code inside WordPress, as nobody in particular, and gives what it returns."""
        script = self.folder / "script.php"
        script.write_text(
            f"<?php $_SERVER['HTTP_HOST'] = '127.0.0.1'; {before} require ABSPATH . 'wp-load.php';"
            f"echo json_encode((function () {{ {code} }})());"
        )
        ran = subprocess.run([*self.command, script], capture_output=True, text=True)
        assert ran.returncode == 0, ran.stdout + ran.stderr
        return json.loads(ran.stdout)

    def page(self, address):
        return LexborHTMLParser(self.admin.get(address, follow_redirects=True).raise_for_status().text)

    def comment(self, content, author, **fields):
        """Posts the first post's comment form, and gives the comment's number."""
        form = LexborHTMLParser(self.visitor.get("/?p=1").text).css_first("#commentform")
        values = hidden_fields(form) | {"comment": content, "author": author, "email": f"{len(content)}@example.org"}
        answer = self.visitor.post("/wp-comments-post.php", data=values | fields)
        assert answer.status_code == 302, answer.text
        return int(answer.headers["location"].rpartition("#comment-")[2])

    def folder_of(self, comment):
        return self.php(f"return wp_get_comment_status({comment});")

    def press(self, action, comment, folder="all"):
        """Follows a link under a comment in the admin's list."""
        listed = self.page(f"/wp-admin/edit-comments.php?comment_status={folder}")
        link = listed.css_first(f"#comment-{comment} .row-actions .{action} a").attributes["href"]
        assert self.admin.get(f"/wp-admin/{link}").status_code == 302


def hidden_fields(form):
    return {field.attributes["name"]: field.attributes["value"] for field in form.css("input[type=hidden]")}


@contextmanager
def wordpress(url, **constants):
    require((DEBIAN / "wp-content/themes/twentytwentythree").exists(), "Debian's wordpress and its 2023 theme")
    require(shutil.which("php") and shutil.which("mariadbd", path=_PATH), "php-cli and mariadb-server")
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))  # short enough for a socket's path
        _start_database(stack, folder)
        _lay_out(folder, {"WP_HOME": url, "WP_SITEURL": url, **constants})
        site = WordPress(folder, url)
        address = httpx.URL(url)
        server = _start(stack, folder, [*site.command, "-S", address.netloc.decode(), "-t", DEBIAN])
        _wait_for(server, socket.AF_INET, (address.host, address.port))
        site.php(_INSTALL, before="define('WP_INSTALLING', true);")
        site.php("require_once ABSPATH . 'wp-admin/includes/plugin.php'; activate_plugin('akismet/akismet.php');")
        site.admin.get("/wp-login.php")
        assert site.admin.post("/wp-login.php", data={"log": "admin", "pwd": PASSWORD}).status_code == 302
        stack.callback(site.visitor.close)
        stack.callback(site.admin.close)
        yield site


def _start(stack, folder, command):
    log = stack.enter_context((folder / f"{Path(command[0]).name}.log").open("w"))
    process = stack.enter_context(subprocess.Popen(command, stdout=log, stderr=log))
    stack.callback(process.kill)
    return process


def _wait_for(process, family, address):
    def listens():
        assert process.poll() is None, f"{process.args[0]} did not start"
        with socket.socket(family) as probe:
            return probe.connect_ex(address) == 0

    wait_until(listens)


def _start_database(stack, folder):
    options = ("--no-defaults", f"--datadir={folder}/db", f"--user={getpass.getuser()}", "--innodb-log-file-size=8M")
    subprocess.run(["mariadb-install-db", *options], check=True, capture_output=True)
    (folder / "db" / "wordpress").mkdir()
    private = (f"--socket={folder}/socket", "--skip-networking", "--skip-grant-tables")
    server = _start(stack, folder, [shutil.which("mariadbd", path=_PATH), *options, *private])
    _wait_for(server, socket.AF_UNIX, f"{folder}/socket")


def _lay_out(folder, constants):
    for name in ("wp-admin", "wp-includes", "wp-load.php", "wp-settings.php"):
        (folder / name).symlink_to(DEBIAN / name)
    content = folder / "wp-content"
    (content / "mu-plugins").mkdir(parents=True)
    for name in ("plugins", "themes"):
        (content / name).symlink_to(DEBIAN / "wp-content" / name)
    shutil.copy(PLUGIN, content / "mu-plugins")
    (content / "mu-plugins" / "tests.php").write_text(_TEST_PLUGIN)
    constants = {
        **{"DB_NAME": "wordpress", "DB_USER": "root", "DB_PASSWORD": "", "DB_HOST": f"localhost:{folder}/socket"},
        **{"DB_CHARSET": "utf8mb4", "WP_HTTP_BLOCK_EXTERNAL": True, "WP_ACCESSIBLE_HOSTS": "127.0.0.1"},
        **{"DISABLE_WP_CRON": True, "WP_DEBUG": True, "WP_DEBUG_DISPLAY": False, "WP_DEBUG_LOG": True},
        **constants,
    }
    defined = "".join(f"define('{name}', {json.dumps(value)});\n" for name, value in constants.items())
    (folder / "wp-config.php").write_text(
        f"<?php\n{defined}$table_prefix = 'wp_';\nrequire ABSPATH . 'wp-settings.php';"
    )
    (folder / "first.php").write_text(f"<?php define('ABSPATH', '{folder}/');")
