"""Which shape of rule serves a limit on all errors together."""

from ..checks import check_option
from ..promises.walks import Starts, walks
from ..sources.sample import Sample
from ..sources.source import Source, check_source
from .free_band import FreePair
from .nested import Centred, Family, OneSide


def family_of(source: Source, band: str | None, starts: Starts = walks) -> Family:
    check_source(source)
    check_option("band", band, (None, "symmetric", "free", "accept"))
    if band == "symmetric" and source.direction:
        raise ValueError("raw measurements have no centre to be symmetric about; leave band unset")
    if band in ("free", "accept") and source.n_classes > 2:
        raise ValueError(f'band="{band}" needs 2 classes, got {source.n_classes}')
    if band == "accept":
        return OneSide(source)
    # A mixture's posteriors are true, so its best pair of thresholds is the centred one.
    if isinstance(source, Sample) and (band == "free" or source.direction):
        return FreePair(source)
    return Centred(source, starts)
