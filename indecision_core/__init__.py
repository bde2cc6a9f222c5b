"""Classification with an "I don't know": arrays in, frozen results out.

A source (`Sample` or `Mixture`) puts its cases in order and accumulates their mass, and a solver cuts. In the
examples, `figure_1` is the paper's `Mixture([stats.norm(0, 1), stats.norm(2, 1)])`.
"""

from .intervals import exact_interval
from .ladder import RiskCurve
from .outcome import Answer, OperatingPoint, Outcome
from .phase import PhasePoint, phase_asymptotes, phase_boundary, phase_cell, phase_diagram, phase_need
from .planning.planner import Planner
from .planning.pool import Pool
from .promises.promise import Promise
from .promises.watch import evidence
from .rates import ERROR_TYPES, GAMMA, RISK, USUAL_RATES, Limit, Rate, limits_of
from .rules.cost import CostRule
from .rules.curves import Isotonic, Logistic
from .rules.rule import ABSTAIN, BandRule, ConfidenceRule, Rule, Tie
from .rules.split import SplitRule
from .scores import Scores
from .solvers.billing import Bill
from .solvers.cheapest_scores import RecalibrationTrial, try_recalibration
from .solvers.cost_views import BestThreshold, TradeOff, best_threshold, error_front, reliability
from .solvers.costs import CostPoint, balanced_costs, bill, min_cost
from .solvers.limits import meet
from .solvers.many_bands import Bands
from .solvers.review_curve import ReviewCurve, review_curve
from .solvers.sides import Frontier
from .solvers.targets import (
    TwoErrorPoint,
    exhaustion_gamma,
    for_abstention,
    for_error,
    frontier,
    lowest_delta,
    neyman_pearson,
    projected_gamma,
    projected_range,
    risk_curve,
)
from .sources.labelling import Labelling, Window
from .sources.mixture import Mixture, Region
from .sources.sample import Sample
from .sources.source import Source
from .unreachable import Unreachable
