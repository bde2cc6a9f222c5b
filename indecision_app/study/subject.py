"""What is being studied: a file of scores or a mixture, with its names and the work already done on it."""

import hashlib
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field, replace
from functools import cache, lru_cache
from typing import TYPE_CHECKING

import numpy as np

import indecision_core as ic
from indecision_core.sources.memory import Memory

from ..tables import Layout, Reading, open_table, read_as, read_scores
from ..tables.formats.inputs import Input
from .examples import EXAMPLES, example_path

if TYPE_CHECKING:  # a dataclass field would set off a lazy import, and this one brings in the slow scipy.stats
    from .families import MixtureSpec

REMEMBERED = 64  # charts, sliders and pinned results, of all the visitors who share an example


@dataclass(frozen=True)
class Planned:
    """The plan that a subject's labels came from: its id, and how many rows each sheet had."""

    id: str
    pilot: int
    tested: int
    blank: int


@dataclass(frozen=True, eq=False)
class Subject:
    """`source` is the core's `Sample` or `Mixture`. A file also has its `reading`, and a mixture may have a `spec`."""

    source: ic.Source
    layout: Layout
    title: str
    reading: Reading | None = None
    file: Input | None = field(default=None, repr=False)
    spec: MixtureSpec | None = None
    example: str | None = None
    encoding: str | None = None
    window: tuple[float, float] | None = None  # the picture's x range, held still while a class is dragged
    population: tuple[str | None, float | None, float | None] = (None, None, None)  # see `within`
    planned: Planned | None = None
    awaits_labels: bool = False  # so that a plan can be set the targets of labelled data
    memory: Memory = field(default_factory=lambda: Memory(REMEMBERED), repr=False)
    variants: Memory = field(default_factory=lambda: Memory(2), init=False, repr=False)

    @classmethod
    def of(cls, reading: Reading, file: Input, encoding: str | None = None) -> Subject:
        return cls(reading.sample, reading.layout, reading.table.name, reading, file, encoding=encoding)

    @classmethod
    def of_mixture(cls, mixture: ic.Mixture, spec: MixtureSpec | None = None) -> Subject:
        size = mixture.n_classes
        classes = (
            ("low risk", "high risk")
            if size == 2
            else tuple(chr(65 + k) if size <= 26 else str(k) for k in range(size))
        )
        columns = ("score",) if size == 2 else tuple(f"p_{name}" for name in classes)
        return cls(mixture, Layout(classes, columns), spec.title if spec else f"the mixture {mixture}", spec=spec)

    @property
    def n_classes(self) -> int:
        return self.source.n_classes

    @property
    def sample(self) -> ic.Sample | None:
        return self.reading.sample if self.reading else None

    @property
    def labelled(self) -> bool:
        return self.sample is None or self.sample.labels is not None or self.awaits_labels

    def to_be_labelled(self) -> Subject:
        return replace(self, awaits_labels=True)

    @property
    def quick(self) -> ic.Source:
        """The source for the many solves behind a slider."""
        return self.source.coarse() if isinstance(self.source, ic.Mixture) else self.source

    def remember[T](self, key: Hashable, compute: Callable[[], T]) -> T:
        return self.memory.recall(key, compute)

    def within(self, group: str | None, prevalence: float | None, max_weight: float | None) -> Subject:
        """With a column as its groups, and standing for a population that differs from the file."""
        reading, population = self.reading, (group, prevalence, max_weight)
        if reading is None or population == self.population:
            return self

        def made() -> Subject:
            changed = reading.grouped_by(group).for_population(prevalence, max_weight)
            fresh = replace(self, population=population, memory=Memory(REMEMBERED))
            return replace(fresh, source=changed.sample, layout=changed.layout, reading=changed)

        return self.variants.recall(population, made)

    def reading_with(self, amount: str | None) -> Reading | None:
        """The reading, with each row's cost of a miss taken from this column."""
        reading = self.reading
        if reading is None or amount == self.layout.amount:
            return reading
        return self.remember(("amounts", amount), lambda: read_as(reading.table, replace(self.layout, amount=amount)))

    def amounts(self, column: str | None) -> np.ndarray | None:
        reading = self.reading_with(column) if column else None
        return reading.amounts if reading else None

    def layout_with(self, amount: str | None) -> Layout:
        """The layout with this column of amounts, and with how its cells are written, for exported code."""
        reading = self.reading_with(amount)
        return reading.layout if reading else replace(self.layout, amount=amount)

    def token(self, name: str) -> str:
        """How a link refers to a column of this file."""
        return name if self.example or not self.reading else disguise(self.reading.table.digest, name)

    def column(self, token: str) -> str | None:
        columns = self.reading.table.columns if self.reading and token else ()
        return next((name for name in columns if self.token(name) == token), None)


def has_probabilities(layout: Layout) -> bool:
    """Whether costs can use the scores as they are."""
    return layout.scale != "measurement" and layout.sums_to_one


def disguise(digest: str, name: str) -> str:
    """A name from an upload, in a form that only someone who has the same file can match."""
    return hashlib.sha256(f"{digest}{name}".encode()).hexdigest()[:8]


@lru_cache(maxsize=32)
def mixture_subject(spec: MixtureSpec) -> Subject:
    """Shared by all visitors, as examples are: neither holds anyone's data."""
    return Subject.of_mixture(spec.build(), spec)


@cache
def example_subject(name: str) -> Subject:
    path = example_path(name)
    reading = read_scores(open_table(path, path.name), EXAMPLES[name].choices)
    return replace(Subject.of(reading, path), title=EXAMPLES[name].title, example=name)
