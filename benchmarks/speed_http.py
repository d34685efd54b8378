"""Verdicts over HTTP against Rspamd, with keys, history, reasons, a trained model and durable writes all on."""

import random
import threading
from dataclasses import replace

from benchmarks.rig.bench import Bench
from benchmarks.rig.load import measure
from benchmarks.rig.processes import cpu_seconds
from benchmarks.rig.service import installation

_RATE = "items per CPU second"


def routes(bench: Bench, backend: str) -> None:
    """Each route, against Rspamd on the same texts."""
    comments, reviews = bench.texts("youtube"), bench.texts("generated-reviews")

    def goal(ratio: float) -> float | None:
        return ratio if backend == "sqlite" else None

    with bench.trained(backend, "youtube", "restaurant-reviews") as site, site.serving() as server:
        server.job("graph-scan")
        peer, single, batch, akismet = bench.compare(
            [bench.peer, server.comments(), server.batches(), server.akismet()], comments
        )
        bench.report(
            "Comments, 64 connections",
            single.per_cpu_second,
            peer.per_cpu_second,
            _RATE,
            least=4 if backend == "sqlite" else 3,
        )
        bench.report("Their p99", single.p99_ms, peer.p99_ms, "ms", most=goal(1))
        bench.report("Batches of 100", batch.per_cpu_second, peer.per_cpu_second, _RATE, least=goal(6))
        bench.report("Akismet comment-check", akismet.per_cpu_second, peer.per_cpu_second, _RATE, least=goal(1.5))
        peer, alone = bench.compare([bench.peer, server.comments()], comments, connections=1)
        bench.report("Comments, one connection", alone.per_cpu_second, peer.per_cpu_second, _RATE, least=goal(1))
        bench.report("The same by the clock", alone.per_second, peer.per_second, "items a second")
        peer, review = bench.compare([bench.peer, server.reviews()], reviews)
        bench.report("Reviews, 64 connections", review.per_cpu_second, peer.per_cpu_second, _RATE, least=goal(1.5))
        bench.report("The worker's memory", server.processes[0].memory_info().rss / 1e6, 250, "MB", most=1)


def texts(bench: Bench, backend: str) -> None:
    """Tiny, huge and non-Latin comments, against Rspamd on the same texts."""
    prose, rng = bench.texts("hotel-reviews"), random.Random(0)
    han = [chr(code) for code in range(0x4E00, 0x5600)]
    kinds = {
        "20 characters": [text[:20] for text in prose],
        "20,000 characters": [" ".join(rng.sample(prose, 50))[:20_000] for _ in range(100)],
        "Russian": bench.texts("telegram"),
        "Random Han characters": ["".join(rng.choices(han, k=60)) for _ in range(2000)],
        "Blog comments with markup": bench.texts("blog-a"),
    }
    targets = {"20,000 characters": 1.5}
    with bench.trained(backend, "youtube") as site, site.serving() as server:
        for name, some in kinds.items():
            peer, ours = bench.compare([bench.peer, server.comments()], some)
            bench.report(name, ours.per_cpu_second, peer.per_cpu_second, _RATE, least=targets.get(name))


def kinds(bench: Bench, backend: str) -> None:
    """Messages, sign-ups and the plugin's checks on an untrained site, against Rspamd."""
    with installation(bench.scratch / "kinds", backend) as site, site.serving() as server:
        ours = {"Comments": server.comments(), "Messages": server.messages(), "Sign-ups": server.signups()}
        ours["Comments from the plugin"] = server.from_forms()
        peer, *rates = bench.compare([bench.peer, *ours.values()], bench.texts("youtube"))
    for name, rate in zip(ours, rates, strict=True):
        bench.report(name, rate.per_cpu_second, peer.per_cpu_second, _RATE)


def sustained(bench: Bench, backend: str) -> None:
    """Comments at 64 connections, with the time until the search index has caught up."""
    comments, seconds = bench.texts("youtube"), 2 * bench.seconds
    [peer] = bench.compare([bench.peer], comments)
    with bench.trained(backend, "youtube") as site, site.serving() as server:
        server.wait_for_index()
        before = cpu_seconds(server.processes)
        rate = measure(server.comments(), comments, connections=64, seconds=seconds)
        server.wait_for_index()
        spent = cpu_seconds(server.processes) - before
    bench.report("Comments, indexed for search", rate.per_second * seconds / spent, peer.per_cpu_second, _RATE)


def retraining(bench: Bench, backend: str) -> None:
    """The p99 while retrainings follow one another, against an idle server."""
    comments = bench.texts("youtube")
    with bench.trained(backend, "youtube", "sms") as site, site.serving() as server:
        target, stop = server.comments(), threading.Event()

        def keep_retraining() -> None:
            while not stop.is_set():
                server.job("retrain")

        idle = measure(target, comments, connections=64, seconds=3 * bench.seconds)
        trainer = threading.Thread(target=keep_retraining)
        trainer.start()
        busy = measure(target, comments, connections=64, seconds=3 * bench.seconds)
        stop.set()
        trainer.join()
    bench.report("p99 during retraining, against idle", busy.p99_ms, idle.p99_ms, "ms", most=3)


def sites(bench: Bench, backend: str) -> None:
    """Traffic spread over 500 sites, against one."""
    with installation(bench.scratch / "sites", backend) as site, site.serving() as server:
        names = [f"site-{number}" for number in range(500)]
        for name in names:
            server.client.post("/v1/admin/sites", json={"name": name}).raise_for_status()
        one = server.comments()
        many = replace(one, keys=[server.key("submit", name) for name in names])
        on_one, on_many = bench.compare([one, many], bench.texts("youtube"))
    bench.report("500 sites, against one", on_many.per_cpu_second, on_one.per_cpu_second, _RATE, least=0.7)
