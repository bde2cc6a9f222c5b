"""The grid of the paper's Figure 4, and where its regions lie."""

from functools import lru_cache

import numpy as np
from scipy import ndimage

import indecision_core as ic

SIDE = 1000
CENTRES = (np.arange(SIDE) + 0.5) / SIDE


def delta_at(c: np.ndarray | float, power: int) -> np.ndarray:
    """δ = 10^-power; power 0 is the paper's setting, which differs on the two sides."""
    return np.where(np.less(c, 0.5), 10.0 ** -(power or 7), 10.0 ** -(power or 15))


def phase_power(delta: float) -> int:
    """The n of δ = 10⁻ⁿ."""
    power = round(-np.log10(delta)) if 0 < delta < 1 else 0
    if not 1 <= power <= 100 or not np.isclose(delta * 10.0**power, 1):
        raise ValueError("δ must be a power of ten from 1e-1 to 1e-100")
    return power


def grid(power: int, side: int = SIDE) -> np.ndarray:
    """R/δ with m down the rows and c across."""
    centres = (np.arange(side) + 0.5) / side
    return ic.phase_diagram(centres, centres[:, None], delta_at(centres, power))


@lru_cache(maxsize=101)
def regions(power: int) -> list[tuple[float, float, ic.PhasePoint]]:
    """(c, m, cell) well inside each region, reached or missed on either side of ½, that is large enough to name."""
    coarse, found = CENTRES[10::20], []
    ratio = ic.phase_diagram(coarse, coarse[:, None], delta_at(coarse, power))
    for side in (coarse < 0.5, coarse > 0.5):
        for reached in (True, False):
            room = ndimage.distance_transform_edt(np.pad(side & ((ratio <= 1) == reached), 1))[1:-1, 1:-1]
            outward = np.abs(coarse - 0.5) + (coarse[:, None] if side[0] == reached else -coarse[:, None]) / 10
            place = np.minimum(room, 6) + outward / 10  # of places with room enough, that furthest from the curves
            m, c = coarse[list(np.unravel_index(place.argmax(), room.shape))].tolist()
            if room.max() >= 4:
                found.append((c, m, ic.phase_cell(c, m, delta_at(c, power))))
    return found
