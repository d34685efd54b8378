"""Every text detector, by the name of its signal. To add one, write its file and list it here."""

from typing import Annotated, TypeAlias

from chaffwall.classifiers.text_models.bayes import BoostedBayes
from chaffwall.classifiers.text_models.destination import DestinationModel
from chaffwall.classifiers.text_models.detector import TextDetector
from chaffwall.classifiers.text_models.ngrams import Ngrams
from chaffwall.classifiers.text_models.structure import Structure

TEXT_DETECTORS: dict[str, type[TextDetector]] = {
    "bayes": BoostedBayes,
    "ngrams": Ngrams,
    "structure": Structure,
    "destination": DestinationModel,
}

TextDetectors: TypeAlias = Annotated[dict[str, TextDetector], TEXT_DETECTORS]
"""Fitted ones. The annotation tells a bundle which class each name is."""
