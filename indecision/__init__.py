"""From scored cases to a rule that may say "I don't know".

>>> import indecision
>>> fit = indecision.calibrate({"p": [0.1, 0.4, 0.6, 0.9], "y": ["no", "yes", "no", "yes"]}, gamma=0.5)
>>> fit.decide([0.05, 0.5]).tolist()
['no', nan]
"""

# Each name is imported when it is first used, so that `import indecision` is instant.
lazy from indecision_core import Unreachable

lazy from .calibrating import calibrate, load
lazy from .comparing import tradeoffs
lazy from .exploring import App, explore
lazy from .fit import Check, Fit
lazy from .planning import Plan, plan
lazy from .plots import Mixture, plot, plot_phase

__all__ = [
    "App",
    "Check",
    "Fit",
    "Mixture",
    "Plan",
    "Unreachable",
    "calibrate",
    "explore",
    "load",
    "plan",
    "plot",
    "plot_phase",
    "tradeoffs",
]
