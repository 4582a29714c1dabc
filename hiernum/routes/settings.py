"""The switches and weights of the three routes."""

from __future__ import annotations

from dataclasses import dataclass

from hiernum.common.checks import check_settings, is_non_negative, is_positive_int
from hiernum.errors import HiernumError


@dataclass(frozen=True, kw_only=True)
class Routes:
    """The settings of the three routes. Each route can be switched off, to measure what it adds.

    Attributes:
        enrichment: Whether each token's embedding is mixed with its H-id's.
        table: "ancestors" sums an H-id's embedding over its ancestors; "flat" is the paper's plain table.
        embedding_size: The width of an H-id embedding; None takes the base's.
        channel_weight: The weight of the concept cosine against the text cosine, from 0 (off) to below 1.
        channel_size: The concept vector's width. An ontology with fewer concepts gets one dimension for each.
        correction_weight: The weight of the signed correction, against 1 for the two cosines; 0 is off.
        measure: The similarity of concepts that the correction uses: "information", "best-pair" or "paper".
            "paper" also adds the correction to the score as the paper does.
        mu: The similarity at which the correction changes sign; None takes the measure's default.

    The two weights apply in full to texts that consist of mentions, and shrink as coverage falls. With the
    measure "paper", the correction's weight does not shrink.
    """

    enrichment: bool = True
    table: str = "ancestors"
    embedding_size: int | None = None
    channel_weight: float = 0.3
    channel_size: int = 1152
    correction_weight: float = 0.25
    measure: str = "information"
    mu: float | None = None

    def __post_init__(self) -> None:
        most_mu = float("inf") if self.measure == "paper" else 1
        checks = {
            "enrichment": (isinstance(self.enrichment, bool), "true or false"),
            "table": (self.table in ("ancestors", "flat"), "'ancestors' or 'flat'"),
            "embedding_size": (
                self.embedding_size is None or is_positive_int(self.embedding_size),
                "1 or more",
            ),
            "channel_weight": (is_non_negative(self.channel_weight, below=1), "from 0 to below 1"),
            "channel_size": (is_positive_int(self.channel_size), "1 or more"),
            "correction_weight": (is_non_negative(self.correction_weight), "0 or more"),
            "measure": (
                self.measure in ("best-pair", "information", "paper"),
                "'best-pair', 'information' or 'paper'",
            ),
            "mu": (
                self.mu is None or (is_non_negative(self.mu, below=most_mu) and self.mu > 0),
                "between 0 and 1",
            ),
        }
        check_settings(self, checks)

    @staticmethod
    def of(routes: Routes | str) -> Routes:
        """Return the settings that `routes` stands for.

        Args:
            routes: A `Routes`, which is returned as it is, or the name "default", "paper" or "off".
        """
        if isinstance(routes, Routes):
            return routes
        if not isinstance(routes, str) or routes not in _NAMED:
            raise HiernumError(f"Unknown routes {routes!r}. Give a Routes, or one of {', '.join(_NAMED)}.")
        return _NAMED[routes]


_NAMED = {
    "default": Routes(),
    "paper": Routes(table="flat", channel_weight=0, correction_weight=0.25, measure="paper"),
    "off": Routes(enrichment=False, channel_weight=0, correction_weight=0),
}
