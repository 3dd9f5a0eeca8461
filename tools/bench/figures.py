"""What a row of the table is, and how two sides take turns to make one."""

import math
import statistics
import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass

ROUNDS = 5


@dataclass(frozen=True)
class Target:
    text: str
    lowest: float = -math.inf
    highest: float = math.inf
    every_round: bool = False


def at_most(limit: float, unit: str = "x") -> Target:
    return Target(f"at most {limit:g}{unit}", highest=limit)


def at_least(limit: float) -> Target:
    return Target(f"at least {limit:g}x", lowest=limit)


def within_percent(percent: float) -> Target:
    return Target(f"within {percent:g}%", 1 - percent / 100, 1 + percent / 100)


@dataclass(frozen=True)
class Figure:
    what: str
    beside: str
    target: Target
    # One for each round. There are none if it could not be measured, and then the detail says why.
    values: list[float]
    detail: str = ""
    unit: str = "x"

    def holds(self) -> bool:
        judged = self.values if self.target.every_round else [statistics.median(self.values)]
        return all(self.target.lowest <= value <= self.target.highest for value in judged)


@dataclass(frozen=True)
class Sides:
    """What each side gave in each round."""

    ours: list[float]
    theirs: list[float]

    def ratios(self) -> list[float]:
        return [ours / theirs for ours, theirs in zip(self.ours, self.theirs, strict=True)]

    def speed_ups(self) -> list[float]:
        return [1 / ratio for ratio in self.ratios()]

    def medians(self, unit: str) -> str:
        ours, theirs = (rounded(statistics.median(side)) for side in (self.ours, self.theirs))
        return f"{ours} and {theirs} {unit}"


def rounded(value: float) -> str:
    return f"{value:,.0f}" if value >= 100 else f"{value:.3g}"


def take_turns[T](ours: Callable[[], T], theirs: Callable[[], T], rounds: int = ROUNDS) -> list[tuple[T, T]]:
    """The sides swap places each round, so that a drift of the machine favours neither."""
    pairs = []
    for number in range(rounds):
        if number % 2 == 0:
            pairs.append((ours(), theirs()))
        else:
            pairs.append((theirs(), ours())[::-1])
    return pairs


def sides_of[T](pairs: Iterable[tuple[T, T]], read: Callable[[T], float]) -> Sides:
    values = [(read(ours), read(theirs)) for ours, theirs in pairs]
    return Sides([ours for ours, _ in values], [theirs for _, theirs in values])


def compare(ours: Callable[[], float], theirs: Callable[[], float], rounds: int = ROUNDS) -> Sides:
    return sides_of(take_turns(ours, theirs, rounds), float)


def seconds_of(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def median_ms_of(work: Callable[[], object], repeats: int = 11) -> float:
    return 1000 * statistics.median(seconds_of(work) for _ in range(repeats))
