"""A key's statistics, in the shapes that clients model."""

import calendar
import re
from collections import Counter, defaultdict
from datetime import UTC, date, datetime, timedelta

from starlette.responses import JSONResponse, Response

from chaffwall.akismet.calls import Call
from chaffwall.errors import Refusal
from chaffwall.store.akismet import MEASURES

_EPOCH = date(1970, 1, 1)
_MONTH = re.compile(r"[1-9][0-9]{3}-(0[1-9]|1[0-2])")
_PERIOD_DAYS = {"60-days": 60, "6-months": 183, "year": 365}
_CSV_HEADER = "Site,Total API Calls,Spam,Ham,Missed Spam,False Positives,Is Revoked"


async def usage_limit(call: Call) -> Response:
    by_blog = await _by_blog(call, _month_of(_today()))
    usage = sum(counts["total"] for counts in by_blog.values())
    return JSONResponse({"limit": "none", "usage": usage, "percentage": "0.00", "throttled": False})


async def key_sites(call: Call) -> Response:
    form = call.form
    month, order = form.text(b"month") or _month_of(_today()), form.text(b"order") or "total"
    if not _MONTH.fullmatch(month):
        raise Refusal("month: expected YYYY-MM.")
    if order not in ("total", *MEASURES):
        raise Refusal(f"order: expected total, {', '.join(MEASURES)}.")
    limit, offset, part = _number(call, "limit", 500), _number(call, "offset", 0), form.text(b"filter").lower()
    blogs = [(blog, counts) for blog, counts in (await _by_blog(call, month)).items() if part in blog]
    blogs.sort(key=lambda entry: (-entry[1][order], entry[0]))
    rows = [
        {"site": blog, "api_calls": str(counts["total"]), **{measure: str(counts[measure]) for measure in MEASURES}}
        for blog, counts in blogs[offset : offset + limit]
    ]
    if form.text(b"format") == "csv":  # a host name needs no quoting, and cannot begin a formula
        title = f"Active sites for {call.key} during {month} (limit:{limit}, offset: {offset}, total: {len(blogs)})"
        lines = (title, _CSV_HEADER, *(",".join((*row.values(), "false")) for row in rows))
        return Response("".join(f"{line}\n" for line in lines), media_type="text/csv")
    listed = [{**row, "is_revoked": False} for row in rows]
    return JSONResponse({month: listed, "limit": limit, "offset": offset, "total": len(blogs)})


async def get_stats(call: Call) -> Response:
    """Told of any spam, WordPress gives the key to a frame from akismet.com, unless our plugin stops it."""
    return await _stats(call, withheld=not call.has_our_plugin)


async def get_key_stats(call: Call) -> Response:
    return await _stats(call, withheld=call.is_from_wordpress and not call.has_our_plugin)


async def _stats(call: Call, *, withheld: bool) -> Response:
    end = _day(_today()) + 1
    days = range(end - _PERIOD_DAYS.get(call.form.text(b"from"), end), end)
    totals = dict.fromkeys(MEASURES, 0)
    months = {_month_of(_today()): totals.copy()}  # WP-CLI fails on an empty breakdown
    found = {} if withheld else await call.usage.totals(call.caller, days)
    blogs = defaultdict(set)
    for counted, total in found.items():
        month = _month_of(_EPOCH + timedelta(counted.day))
        months.setdefault(month, dict.fromkeys(MEASURES, 0))[counted.measure] += total
        blogs[month].add(counted.blog)
        totals[counted.measure] += total
    checks, mistakes = totals["spam"] + totals["ham"], totals["missed_spam"] + totals["false_positives"]
    accuracy = f"{100 * max(0, checks - mistakes) / checks:.2f}" if checks else "0"
    breakdown = {month: {**months[month], "blogs": len(blogs[month]), "da": f"{month}-01"} for month in sorted(months)}
    others = {"accuracy": accuracy, "time_saved": 0, "breakdown": breakdown}
    return JSONResponse(dict(totals.items()) | others)


async def _by_blog(call: Call, month: str) -> dict[str, Counter[str]]:
    first = date.fromisoformat(f"{month}-01")
    days = range(_day(first), _day(first) + calendar.monthrange(first.year, first.month)[1])
    by_blog: dict[str, Counter[str]] = defaultdict(Counter)
    for counted, total in (await call.usage.totals(call.caller, days)).items():
        by_blog[counted.blog][counted.measure] += total
        by_blog[counted.blog]["total"] += total if counted.measure in ("spam", "ham") else 0
    return by_blog


def _number(call: Call, name: str, default: int) -> int:
    given = call.form.text(name.encode(), 12) or str(default)
    if not given.isdecimal():
        raise Refusal(f"{name}: expected a whole number.")
    return int(given)


def _today() -> date:
    return datetime.now(UTC).date()


def _day(day: date) -> int:
    return (day - _EPOCH).days


def _month_of(day: date) -> str:
    return f"{day:%Y-%m}"
