"""A share, with the counts behind it: the sets are small."""

from dataclasses import dataclass

from scipy.stats import binomtest

from uq_perception.arrays import Array


@dataclass(frozen=True)
class Rate:
    count: int
    total: int

    @classmethod
    def of(cls, flags: Array) -> "Rate":
        return cls(int(flags.sum()), len(flags))

    @property
    def share(self) -> float | None:
        return self.count / self.total if self.total else None

    @property
    def interval(self) -> tuple[float, float]:
        """Wilson's, at 95%."""
        if not self.total:
            return 0.0, 1.0
        low, high = binomtest(self.count, self.total).proportion_ci(method="wilson")
        return float(low), float(high)

    def as_dict(self) -> dict[str, object]:
        return {**vars(self), "share": self.share, "interval": list(self.interval)}

    def __str__(self) -> str:
        if self.share is None:
            return "0/0"
        low, high = self.interval
        return f"{self.share:.1%} ({self.count}/{self.total}; {low:.1%} to {high:.1%})"
