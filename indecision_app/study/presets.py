"""Scenarios that each make one point."""

from dataclasses import dataclass, replace

from .families import MixtureSpec
from .scenario import DEFAULT, Scenario, defaults_for

OBJECTIVES = {"error_target": "error", "error_types": "types", "costs": "costs"}  # by page
POINT_SETTINGS = {
    "error_target": ("goal", "delta"),
    "error_types": ("alpha", "beta", "second", "rates"),
    "costs": ("matrix", "costs", "review", "price", "cap", "recalibrate", "amount"),
}
FURTHER = ("max_review", "each_class", "each_group", "prevalence", "reviewer_accuracy")


@dataclass(frozen=True)
class Preset:
    title: str
    notice: str
    page: str
    scenario: Scenario

    @property
    def settings(self) -> dict[str, object]:
        """Those that make its point, and those that it sets anyway."""
        needed = ("source", "mixture", "names", "file", "reading", *FURTHER, *POINT_SETTINGS[self.page])
        return {
            name: value
            for name, value in vars(self.scenario).items()
            if name in needed or value != getattr(DEFAULT, name)
        }

    def over(self, now: Scenario) -> Scenario:
        """Opened by a visitor, who keeps whatever it has no use for."""
        return without_preset(now).changed(**self.settings)

    def describes(self, now: Scenario) -> bool:
        """Whether its notice still holds, which is only for its own source and target."""
        wording = ("cases", "names", "undecided", "volume")
        return all(getattr(now, name) == value for name, value in self.settings.items() if name not in wording)


def without_preset(now: Scenario) -> Scenario:
    """Less whatever a preset set and the visitor left as it was."""
    settings = PRESETS[now.preset].settings if now.preset in PRESETS else {}
    untouched = [name for name, value in settings.items() if getattr(now, name) == value]
    usual = DEFAULT if "source" in untouched else defaults_for(now.source)
    return replace(now, **{name: getattr(usual, name) for name in untouched})


_LAPLACE = MixtureSpec.first("laplace", 2)
_PRESETS = {
    "screening": Preset(
        "A screening test with a grey zone",
        "No single cut-off keeps both false alarms and misses at 5%. A grey zone, tested again, does.",
        "error_types",
        Scenario(
            mixture=MixtureSpec(priors=(0.8, 0.2), centres=(0.0, 2.5)),
            cases="patients",
            names="healthy, ill",
            undecided="tested again",
        ),
    ),
    "fraud": Preset(
        "Rare fraud",
        "An error rate of 0.4% is met by clearing the easy payments. The model itself then hardly ever says “fraud”.",
        "error_target",
        Scenario(
            mixture=MixtureSpec(priors=(0.98, 0.02)),
            delta=0.004,
            cases="payments",
            names="genuine, fraud",
            undecided="checked by hand",
        ),
    ),
    "credit": Preset(
        "Credit: a miss costs the amount lent",
        "At the same rate of false alarms, weighing each client's amount loses far less money than one threshold.",
        "costs",
        Scenario(source="credit", costs=(0.0, 30_000.0, 130_000.0, 0.0), amount="credit_amount", price=20_000.0),
    ),
    "answers": Preset(
        "A language model that may escalate",
        "Its confidence is too high to take at face value, yet it sorts the answers well enough to promise 5% wrong.",
        "error_target",
        Scenario(source="answers"),
    ),
    "intervals": Preset(
        "A region that is no interval",
        "With heavy tails an extreme value says little, so the far ends are left undecided as well as the middle.",
        "error_target",
        Scenario(mixture=MixtureSpec.first("student", 2), delta=0.11),
    ),
    "plateau": Preset(
        "A plateau",
        "Beyond the two peaks every case is equally clear. Further reviews are drawn at random, and buy nothing.",
        "error_target",
        Scenario(mixture=_LAPLACE, goal="gamma", gamma=0.7),
    ),
    "unreachable": Preset(
        "A target that cannot be reached",
        "When even the clearest cases are sometimes wrong, no amount of review gets below that floor.",
        "error_target",
        Scenario(mixture=_LAPLACE),
    ),
    "bargain": Preset(
        "A little abstention buys a lot",
        "When the classes barely overlap, the mistakes sit together: a few reviews remove most of them.",
        "error_target",
        Scenario(mixture=MixtureSpec(centres=(0.0, 5.0)), delta=0.001, volume=10_000),
    ),
    "three": Preset(
        "Three classes",
        "The middle class has a rival on each side, so it is the first to be left undecided.",
        "error_target",
        Scenario(mixture=MixtureSpec("gaussian", (0.3, 0.4, 0.3), (-2.0, 0.0, 2.0), (1.0, 1.0, 1.0)), delta=0.1),
    ),
}
PRESETS = {name: replace(preset, scenario=replace(preset.scenario, preset=name)) for name, preset in _PRESETS.items()}
