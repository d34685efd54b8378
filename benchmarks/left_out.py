"""Starters that have each been built without a fold of the sites, and so without those sites' languages."""

import argparse
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from unittest.mock import patch

from chaffwall.classifiers import bundle
from chaffwall.classifiers.starter.build import Starters
from chaffwall.classifiers.starter.sources import FOLDS, SOURCES, load_rows
from chaffwall.classifiers.starter_model import Starter


def arguments_for(description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path, help="the folder of public sets")
    parser.add_argument("starters", type=Path, help="where the starters are kept between runs; empty it after a change")
    return parser


class LeftOut:
    def __init__(self, data: Path, folder: Path) -> None:
        files = [folder / f"without-{fold}.bundle" for fold in range(FOLDS)]
        if not all(file.exists() for file in files):
            folder.mkdir(parents=True, exist_ok=True)
            starters = Starters.fit(load_rows(data))
            for fold, file in enumerate(files):
                file.write_bytes(bundle.dumps(starters.starter(without=fold)))
        self._starters = [bundle.loads(file.read_bytes(), Starter) for file in files]

    @contextmanager
    def serving(self, site: str) -> Iterator[None]:
        """Within this process, the starter is one that has never seen the site."""
        with patch("chaffwall.classifiers.model.packaged_starter", lambda: self._starters[SOURCES[site].fold]):
            yield
