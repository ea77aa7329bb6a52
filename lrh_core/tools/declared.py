"""Every tool's options, from which the commands and the link are made.

They are listed apart from `catalog`, whose charts take a second to import, so that Home and `lrh --help` need not wait.
"""

from lrh_core.tools.chat import options as chat
from lrh_core.tools.check import options as check
from lrh_core.tools.compare import options as compare
from lrh_core.tools.erase import options as erase
from lrh_core.tools.features import options as features
from lrh_core.tools.options import Options
from lrh_core.tools.probe import options as probe
from lrh_core.tools.project import options as project
from lrh_core.tools.read import options as read
from lrh_core.tools.steer import options as steer
from lrh_core.tools.steer.pictures import options as draw

OPTIONS: list[type[Options]] = [
    probe.Options,
    probe.RankingOptions,
    check.Options,
    project.Options,
    steer.Options,
    draw.Options,
    chat.Options,
    chat.PeopleOptions,
    read.Options,
    read.HeatOptions,
    read.ScoringOptions,
    read.AnatomyOptions,
    features.Options,
    erase.Options,
    erase.PatchOptions,
    compare.Options,
]
