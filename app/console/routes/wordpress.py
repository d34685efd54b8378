"""The plugin, and the code that connects a blog."""

from fastapi import APIRouter, Response

from chaffwall.console.desks import Admin, Field
from chaffwall.wordpress import connecting, package

router = APIRouter(prefix="/settings/wordpress")


@router.get("")
def show_wordpress(desk: Admin) -> Response:
    return desk.page("settings/wordpress.html", codes=connecting.codes_of(desk.db, desk.site))


@router.get("/chaffwall.zip")
def download_plugin(_: Admin) -> Response:
    headers = {"Content-Disposition": 'attachment; filename="chaffwall.zip"'}
    return Response(package.zipped(), headers=headers, media_type="application/zip")


@router.post("")
def issue_code(desk: Admin, server: Field = "") -> Response:
    console = desk.origin + desk.url("")
    code = connecting.issue_code(desk.db, desk.site, desk.actor, server=server.strip() or desk.origin, console=console)
    return show_wordpress(desk.saying(None, secret=code))
