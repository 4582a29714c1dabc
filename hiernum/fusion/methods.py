"""The `fuse` function, which runs any fusion method by its name."""

from collections.abc import Sequence
from inspect import signature
from typing import Any

from hiernum.common.checks import check_keywords, check_method
from hiernum.common.files import using_encoding, using_header
from hiernum.fusion.arguments import read_options
from hiernum.fusion.consensus import vote
from hiernum.fusion.embedding import gnmds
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
    """Fuse several similarity sources into one.

    Args:
        sources: A list of anything that `as_source` takes: models, word vectors, ontologies, tables of
            scores.
        method: "borda", "zscore", "rrf", "copeland" or "kemeny" for a vote; "gnmds" for vectors that keep
            Borda's order; "quadruplet" for the quadruplet correction.
        weights: One for each source. `hiernum.fusion.search` can choose them.
        columns: The columns of tables of pairs or of an ontology, as for `evaluate`.
        column: The column of `words`, if that is a table.
        header: Whether a table's first row is a header, where its names do not show that.
        encoding: The encoding of files that are not UTF-8. By default it is detected.
        options: A vote takes `pairs` (the benchmarks or tables whose pairs new ones are ranked against; by
            default, pairs of the sources' own words), `data` (as for `evaluate`) and Kemeny's `time_limit`.
            The other methods take the keywords of `hiernum.fusion.gnmds` and `hiernum.fusion.correct`.

    Returns:
        A source that can score new pairs and be saved. A pair's score does not depend on the rest of the
            call.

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
