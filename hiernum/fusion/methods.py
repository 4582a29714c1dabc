"""`fuse`: any method, by its name."""

from collections.abc import Sequence
from inspect import signature
from typing import Any

from hiernum.common.checks import check_keywords, check_method
from hiernum.common.files import using_encoding, using_header
from hiernum.fusion.consensus import vote
from hiernum.fusion.embedding import gnmds
from hiernum.fusion.items import read_options
from hiernum.fusion.quadruplets import correct
from hiernum.sources import Source, as_sources
from hiernum.sources.panel import VOTING_METHODS

METHODS = (*VOTING_METHODS, "gnmds", "quadruplet")


def fuse(
    sources: Any,
    method: str = "borda",
    *,
    weights: Sequence[float] | None = None,
    columns: Any = None,
    column: str | int | None = None,
    header: bool | None = None,
    encoding: str | None = None,
    **options: Any,
) -> Source:
    """One source made of several. It scores new pairs, each by itself.

    Args:
        sources: A list of whatever `as_source` takes.
        method: "borda", "zscore", "rrf", "copeland" or "kemeny" for a vote; "gnmds" for vectors that keep
            Borda's order; "quadruplet" for the correction.
        weights: One for each source. `hiernum.fusion.search` chooses them.
        columns: As for `evaluate`, as are `header` and `encoding`.
        column: The column of `words`, if that is a table.
        options: For a vote, `pairs`: the benchmarks or tables whose pairs new ones are ranked against, by
            default pairs of the sources' own words; `data`, as for `evaluate`; and Kemeny's `time_limit`.
            For the other methods, the keywords of `hiernum.fusion.gnmds` and `hiernum.fusion.correct`.

    >>> east = {"ship": [1, 0], "boat": [4, 1], "car": [1, 2]}
    >>> west = {"ship": [1, 1], "boat": [2, 3], "car": [3, 0]}
    >>> near, far = fuse([east, west]).score(["ship", "ship"], ["boat", "car"])
    >>> bool(near > far)
    True
    """
    check_method(method, METHODS)
    function: Any = {"gnmds": gnmds, "quadruplet": correct}.get(method, vote)
    known = [name for name, one in signature(function).parameters.items() if one.kind is one.KEYWORD_ONLY]
    check_keywords(f"The method {method}", options, [*known, "columns", "column", "header", "encoding"])
    with using_encoding(encoding), using_header(header):
        options = read_options(options, columns, column, options.get("data"))
        sources = as_sources(sources, columns=columns, with_pairs=True)
    if method == "quadruplet":
        return correct(sources, weights=weights, **options).source
    if method == "gnmds":
        consensus = vote(
            sources, "borda", weights=weights, pairs=options.get("pairs"), data=options.get("data")
        )
        return gnmds(consensus, **options).source
    return vote(sources, method, weights=weights, **options)
