import asyncio

from chaffwall.domain import Record
from chaffwall.errors import Unavailable
from chaffwall.services.access import sites
from chaffwall.services.verdicts.intake import Intake
from chaffwall.services.verdicts.pipeline import Offer, Pipeline
from tests.support import sqlite_only


def judge_together(db, offers, limit=1000):
    async def run():
        intake = Intake(Pipeline(db), limit)
        answers = await asyncio.gather(*map(intake.judge, offers), return_exceptions=True)
        await intake.close()
        return answers

    return asyncio.run(run())


def test_one_requests_fault_costs_no_other_its_verdict(db, site):
    unstorable = Record.model_construct(content="half a pair \ud83d")  # validation would have mended it
    records = [Record(content=f"Step {n}?") for n in range(9)]
    records.insert(5, unstorable)

    answers = judge_together(db, [Offer(site, [record]) for record in records])

    assert isinstance(answers.pop(5), Exception)
    assert [outcomes[0].status for outcomes in answers] == ["new"] * 9


def test_a_full_queue_refuses_at_once(db, site):
    answers = judge_together(db, [Offer(site, [Record(content=f"Step {n}?")]) for n in range(5)], limit=3)

    assert [isinstance(answer, Unavailable) for answer in answers] == [False, False, False, True, True]


def test_a_site_that_fills_the_queue_shuts_no_other_out(db, site):
    shop = sites.create(db, "shop", "test")
    offers = [Offer(each, [Record(content=f"Step {n}?")]) for n, each in enumerate([site] * 4 + [shop])]

    answers = judge_together(db, offers, limit=3)

    assert [isinstance(answer, Unavailable) for answer in answers] == [False, False, False, True, False]


@sqlite_only
def test_clients_that_each_wait_for_their_answer_come_to_share_one_commit(db, site, monkeypatch):
    pipeline, sizes = Pipeline(db), []
    judge = pipeline.judge
    monkeypatch.setattr(pipeline, "judge", lambda offers, *more: sizes.append(len(offers)) or judge(offers, *more))

    async def client(intake, number):
        for turns in (number % 3, 1, 1, 1, 1):
            for _ in range(turns):
                await asyncio.sleep(0)  # as a request takes a turn to be read
            await intake.judge(Offer(site, [Record(content=f"Remark {number}")], dry_run=True))

    async def serve():
        intake = Intake(pipeline, 1_000)
        await asyncio.gather(*(client(intake, number) for number in range(30)))
        await intake.close()

    asyncio.run(serve())

    assert sum(sizes) == 150
    assert sizes.count(30) >= 3
