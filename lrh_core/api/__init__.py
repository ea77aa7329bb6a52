"""The public functions. The command line prints what they return."""

from lrh_core.api.chats import chat, two_people
from lrh_core.api.comparisons import compare, transfer
from lrh_core.api.exports import bake, export_to
from lrh_core.api.interventions import erase, patch
from lrh_core.api.probes import check, probe, rank_labels
from lrh_core.api.projections import project
from lrh_core.api.readings import anatomy, features, read, score
from lrh_core.api.steered_pictures import draw
from lrh_core.api.steered_texts import steer
from lrh_core.api.studies import model_for

__all__ = [
    "anatomy",
    "bake",
    "chat",
    "check",
    "compare",
    "draw",
    "erase",
    "export_to",
    "features",
    "model_for",
    "patch",
    "probe",
    "project",
    "rank_labels",
    "read",
    "score",
    "steer",
    "transfer",
    "two_people",
]
