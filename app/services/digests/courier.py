"""Hands one message to Apprise. It runs as a process of its own, since Apprise would add 40 MB to a server for good.

It reads `address` and, unless it is only to check that, `title` and `body`, and writes `masked` or `error`, as JSON.
"""

import json
import sys

import apprise

_TIMEOUT_SECONDS = 30
# These act on the server's own desktop or log.
_LOCAL_SCHEMES = {"syslog", "dbus", "kde", "qt", "glib", "gio", "gnome", "macosx", "windows", "swiftdialog", "dialog"}


def deliver(address: str, title: str = "", body: str = "") -> dict[str, str]:
    asset = apprise.AppriseAsset(app_id="Chaffwall", app_desc="Chaffwall", allow_path="")  # it may read no file
    services = apprise.Apprise(asset=asset)
    if address.partition(":")[0].lower() in _LOCAL_SCHEMES or not services.add([address]) or len(services) != 1:
        return {"error": "This is not an address that Apprise knows, such as mailtos://USER:PASSWORD@HOST?to=ADDRESS."}
    if body:
        result = services.notify(body, title, body_format=apprise.NotifyFormat.TEXT, timeout=_TIMEOUT_SECONDS)
        if not result:
            return {"error": next((entry.message for entry in result.logs()), "It did not answer in time.")}
    return {"masked": services.urls(privacy=True)[0].partition("?")[0]}


if __name__ == "__main__":
    json.dump(deliver(**json.load(sys.stdin)), sys.stdout)
