"""The plugin as WordPress uploads it."""

import io
import zipfile
from importlib.metadata import version
from pathlib import Path

from chaffwall.services.forms.tokens import SCRIPT

_FOLDER = Path(__file__).with_name("plugin")
ONE_FILE_PLUGIN = Path(__file__).with_name("one-file-plugin.php")


def zipped() -> bytes:
    files = {path.relative_to(_FOLDER).as_posix(): path.read_bytes() for path in sorted(_FOLDER.rglob("*.*"))}
    files["assets/form.js"] = SCRIPT.read_bytes()
    files["chaffwall.php"] = files["chaffwall.php"].replace(b"{version}", version("chaffwall").encode())
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for name, data in files.items():
            entry = zipfile.ZipInfo(f"chaffwall/{name}")
            entry.external_attr = 0o100644 << 16  # unpacked by hand, the files must be readable by the web server
            archive.writestr(entry, data, zipfile.ZIP_DEFLATED)
    return packed.getvalue()
