"""A blog on one of Debian's WordPresses, with the Akismet plugin that it bundles. It can reach only loopback."""

import getpass
import json
import os
import shutil
import signal
import socket
import subprocess
import tempfile
import uuid
from contextlib import ExitStack, contextmanager
from pathlib import Path

import httpx
from selectolax.lexbor import LexborHTMLParser

from benchmarks.rig.processes import free_port, wait_until
from tests.support import require

VERSIONS = {
    "6.1": Path("/usr/share/wordpress"),
    "newest": Path(__file__).parents[3] / ".venv/newest-wordpress/usr/share/wordpress",
}
PASSWORD = "a password for tests"
SETTINGS = "/wp-admin/options-general.php?page=chaffwall"
WEBHOOK = "/?rest_route=/chaffwall/v1/webhook"
_PATH = os.pathsep.join((os.environ["PATH"], "/usr/sbin"))
_INSTALL = f"""<?php
$_SERVER['HTTP_HOST'] = '127.0.0.1';
define('WP_INSTALLING', true);
require ABSPATH . 'wp-load.php';
require ABSPATH . 'wp-admin/includes/upgrade.php';
wp_install('Bread', 'admin', 'admin@example.org', false, '', '{PASSWORD}');
update_option('comment_previously_approved', 0);
update_option('show_avatars', 0);
update_option('permalink_structure', '');
update_option('users_can_register', 1);
"""


class Blog:
    def __init__(self, folder, url):
        self.folder, self.url = folder, url
        self.visitor, self.admin = (httpx.Client(base_url=url, timeout=120, trust_env=False) for _ in range(2))

    def php(self, code):
        """Runs code inside WordPress, as nobody in particular, and gives what it returns."""
        name = uuid.uuid4().hex
        (self.folder / "scripts" / f"{name}.php").write_text(f"<?php {code}")
        ran = self.visitor.post(f"/?test_script={name}")
        assert ran.status_code == 200, self.log("debug.log")
        return ran.json()

    def log(self, name):
        """`debug.log`, or what the test plugin notes: `mail.log` and `requests.log`."""
        path = self.folder / "wp-content" / name
        return path.read_text().splitlines() if path.exists() else []

    def activate(self, plugin):
        self.php(f"require_once ABSPATH . 'wp-admin/includes/plugin.php'; activate_plugin('{plugin}/{plugin}.php');")
        self.php("delete_option('Activated_Akismet');")  # or the admin's next page is Akismet's

    def page(self, address):
        return LexborHTMLParser(self.admin.get(address, follow_redirects=True).raise_for_status().text)

    def press_setting(self, button, **fields):
        """Gives the page that follows."""
        form = self.page(SETTINGS).css_first(f"form:has(button[value={button}])")
        data = hidden_fields(form) | {"button": button, **fields}
        return LexborHTMLParser(self.admin.post("/wp-admin/admin-post.php", data=data, follow_redirects=True).text)

    def token(self):
        """What the form script would send for a reader who has typed for a minute."""
        answer = self.visitor.post("/wp-admin/admin-ajax.php?action=chaffwall_token&age=60")
        return answer.json()["typed"] if answer.is_success else ""

    def comment(self, content, author, **fields):
        """Posts the first post's comment form, and gives the comment's number."""
        values = {"comment_post_ID": 1, "comment": content, "author": author, "email": f"{uuid.uuid4()}@example.org"}
        values |= fields if "form_token" in fields else {"form_token": self.token(), **fields}
        answer = self.visitor.post("/wp-comments-post.php", data={k: v for k, v in values.items() if v is not None})
        assert answer.status_code == 302, answer.text
        return int(answer.headers["location"].rpartition("#comment-")[2])

    def folder_of(self, comment):
        return self.php(f"return wp_get_comment_status({comment});")

    def row(self, comment, folder="all"):
        return self.page(f"/wp-admin/edit-comments.php?comment_status={folder}").css_first(f"#comment-{comment}")

    def press(self, action, comment):
        """Follows a link under a comment in the admin's list."""
        folder = {"unspam": "spam", "untrash": "trash"}.get(action, "all")
        link = self.row(comment, folder).css_first(f".row-actions .{action} a").attributes["href"]
        assert self.admin.get(f"/wp-admin/{link.rpartition('/wp-admin/')[2]}").status_code == 302

    def run_cron(self, event="chaffwall_upkeep"):
        assert self.php(
            f"$due = wp_next_scheduled('{event}'); wp_set_current_user(0); do_action('{event}'); return $due;"
        )

    @contextmanager
    def option(self, name, value):
        before = self.php(f"$before = get_option('{name}'); update_option('{name}', '{value}'); return $before;")
        try:
            yield
        finally:
            self.php(f"update_option('{name}', '{before or 0}');")

    @contextmanager
    def outage(self, *, hangs=False):
        """The blog's requests to Chaffwall go to a port that we hold, which refuses them or never answers."""
        with socket.socket() as dead:
            dead.bind(("127.0.0.1", 0))
            if hangs:
                dead.listen()
            with self.option("test_port", dead.getsockname()[1]):
                yield


def hidden_fields(form):
    return {field.attributes["name"]: field.attributes["value"] for field in form.css("input[type=hidden]")}


@contextmanager
def database_server():
    """Gives the folder of a MariaDB that listens on a socket there."""
    require(shutil.which("php") and shutil.which("mariadbd", path=_PATH), "php-cli and mariadb-server")
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))  # short enough for a socket's path
        options = ["--no-defaults", f"--datadir={folder}/db", f"--user={getpass.getuser()}"]
        options += ["--innodb-log-file-size=8M", "--innodb-flush-log-at-trx-commit=0", "--debug-no-sync"]
        subprocess.run(["mariadb-install-db", *options], check=True, capture_output=True)
        private = (f"--socket={folder}/socket", "--skip-networking", "--skip-grant-tables")
        command = [shutil.which("mariadbd", path=_PATH), *options, *private]
        _serve(stack, folder, command, socket.AF_UNIX, f"{folder}/socket")
        yield folder


@contextmanager
def new_blog(database, version, *, akismet, **constants):
    source = VERSIONS[version]
    require(any(source.glob("wp-content/themes/twenty*")), f"WordPress {version} and a theme: see .ci/run")
    with ExitStack() as stack:
        folder, port = Path(stack.enter_context(tempfile.TemporaryDirectory())), free_port()
        blog = Blog(folder, f"http://127.0.0.1:{port}")
        stack.callback(blog.visitor.close)
        stack.callback(blog.admin.close)
        (database / "db" / (name := f"blog_{uuid.uuid4().hex}")).mkdir()
        place = {
            "DB_NAME": name,
            "DB_HOST": f"localhost:{database}/socket",
            "WP_HOME": blog.url,
            "WP_SITEURL": blog.url,
        }
        _lay_out(folder, source, place | constants)
        # With ABSPATH set first, Debian's files run in place but read this folder's wp-config.php.
        php = ["php", "-d", f"auto_prepend_file={folder}/first.php", "-d", "disable_functions=gethostbynamel"]
        subprocess.run([*php, folder / "install.php"], check=True, capture_output=True)
        _serve(stack, folder, [*php, "-S", f"127.0.0.1:{port}", "-t", folder], socket.AF_INET, ("127.0.0.1", port))
        if akismet:
            blog.activate("akismet")
        blog.admin.get("/wp-login.php")
        assert blog.admin.post("/wp-login.php", data={"log": "admin", "pwd": PASSWORD}).status_code == 302
        yield blog
        assert [line for line in blog.log("debug.log") if "haffwall" in line or "Fatal" in line] == []


def _serve(stack, folder, command, family, address):
    log = stack.enter_context((folder / f"{Path(command[0]).name}.log").open("w"))
    variables = os.environ | {"PHP_CLI_SERVER_WORKERS": "2"}
    process = subprocess.Popen(command, stdout=log, stderr=log, env=variables, start_new_session=True)
    stack.enter_context(process)
    stack.callback(os.killpg, process.pid, signal.SIGKILL)

    def listens():
        assert process.poll() is None, f"{command[0]} did not start"
        with socket.socket(family) as probe:
            return probe.connect_ex(address) == 0

    wait_until(listens)


def _lay_out(folder, source, constants):
    for entry in (*source.glob("*.php"), source / "wp-admin", source / "wp-includes"):
        if entry.name != "wp-config.php":
            (folder / entry.name).symlink_to(entry)
    content = folder / "wp-content"
    for name in ("scripts", "wp-content/mu-plugins", "wp-content/plugins"):
        (folder / name).mkdir(parents=True)
    for name in ("plugins/akismet", "themes"):
        (content / name).symlink_to(source / "wp-content" / name)
    shutil.copy(Path(__file__).with_name("stand-ins.php"), content / "mu-plugins")
    constants = {
        **{"DB_USER": "root", "DB_PASSWORD": "", "DB_CHARSET": "utf8mb4", "FS_METHOD": "direct"},
        **{"WP_HTTP_BLOCK_EXTERNAL": True, "WP_ACCESSIBLE_HOSTS": "127.0.0.1", "DISABLE_WP_CRON": True},
        **{"WP_DEBUG": True, "WP_DEBUG_DISPLAY": False, "WP_DEBUG_LOG": True, "CONCATENATE_SCRIPTS": False},
        **constants,
    }
    defined = "".join(f"define('{name}', {json.dumps(value)});\n" for name, value in constants.items())
    (folder / "wp-config.php").write_text(
        f"<?php\n{defined}$table_prefix = 'wp_';\nrequire ABSPATH . 'wp-settings.php';"
    )
    (folder / "first.php").write_text(f"<?php define('ABSPATH', '{folder}/');")
    (folder / "install.php").write_text(_INSTALL)
