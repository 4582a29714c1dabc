"""`hiernum fuse`: make one source out of several."""

import logging
import re
from typing import Annotated, Any

import typer

from hiernum.cli.options import Column, Columns, Data, Encoding, Header
from hiernum.cli.output import AsJson, print_json
from hiernum.common.outputs import protecting
from hiernum.errors import HiernumError

logger = logging.getLogger(__name__)

_VECTOR_FILE = re.compile(r".*\.(vec|txt|bin|w2v)(\.gz)?", re.IGNORECASE | re.DOTALL)
_OTHER_FILE = re.compile(r".*\.(csv|tsv|xlsx|parquet|jsonl?|np[yz]|html|gz|zip)", re.IGNORECASE | re.DOTALL)


def _integer_option(text: str, least: int) -> Any:
    return typer.Option(metavar="N", min=least, help=text)


def _tables_option(name: str, text: str) -> Any:
    return typer.Option(*name.split(), metavar="NAME|FILE", help=f"{text} Repeatable.")


def fuse(
    sources: Annotated[list[str], typer.Argument(metavar="SOURCE...", help="Whatever `evaluate` takes.")],
    method: Annotated[
        str, typer.Option(metavar="NAME", help="borda, zscore, rrf, copeland, kemeny, gnmds or quadruplet.")
    ] = "borda",
    weights: Annotated[
        str | None, typer.Option(metavar="W,W...", help="One for each source. In a vote, 1 each by default.")
    ] = None,
    search: Annotated[
        bool, typer.Option("--search", help="Choose the weights on the benchmarks, and cross-validate that.")
    ] = False,
    benchmarks: Annotated[
        list[str] | None, _tables_option("--benchmark -b", "Compare the result with its sources on this.")
    ] = None,
    out: Annotated[
        str | None,
        typer.Option(
            metavar="DIR|FILE", help="A folder for the source, or word vectors: .vec, .txt or .bin."
        ),
    ] = None,
    compare: Annotated[
        bool, typer.Option("--compare", help="Count Condorcet cycles, and how far the voting methods differ.")
    ] = False,
    pairs: Annotated[
        list[str] | None,
        _tables_option("--pairs", "The pairs to vote on. By default the benchmarks', or sampled ones."),
    ] = None,
    words: Annotated[
        str | None, typer.Option(metavar="FILE", help="The words to make vectors of, one a line.")
    ] = None,
    width: Annotated[int | None, _integer_option("The width of the vectors.", 2)] = None,
    time_limit: Annotated[
        float | None, typer.Option(metavar="SECONDS", help="For Kemeny's exact order. By default 60.")
    ] = None,
    published: Annotated[bool, typer.Option("--published", help="Correct just as the paper does.")] = False,
    quadruplets: Annotated[int | None, _integer_option("Quadruplets of each kind.", 1)] = None,
    runs: Annotated[int | None, _integer_option("Runs of the correction's first step.", 1)] = None,
    threshold: Annotated[
        float | None, typer.Option(metavar="SHARE", help="The share of the runs that corrects a quadruplet.")
    ] = None,
    tune_on: Annotated[list[str] | None, _tables_option("--tune-on", "Choose the threshold on this.")] = None,
    columns: Columns = None,
    column: Column = None,
    encoding: Encoding = None,
    header: Header = None,
    data: Data = None,
    seed: Annotated[int, _integer_option("The random seed.", 0)] = 0,
    as_json: AsJson = False,
) -> None:
    """Make one source, or one set of vectors, out of several."""
    from hiernum.cli.fuse_job import FuseJob
    from hiernum.sources import saving
    from hiernum.vectors import write_vectors

    as_vectors = bool(out and _VECTOR_FILE.fullmatch(out))
    if out is not None:
        if not as_vectors and (not out or _OTHER_FILE.fullmatch(out)):
            raise HiernumError(
                f"--out takes a folder, or a file of vectors that ends in .vec, .txt or .bin, not {out!r}. "
                "For a table of scores, save a folder and give it to `hiernum save-scores`."
            )
    elif not benchmarks and not compare:
        raise HiernumError("Say what to do with the fusion: give --out, --benchmark or --compare.")
    settings = {
        "weights": weights and _parse_weights(weights),
        "search": search or None,
        "compare": compare or None,
        "pairs": pairs,
        "words": words,
        "width": width,
        "time_limit": time_limit,
        "published": published or None,
        "quadruplets": quadruplets,
        "runs": runs,
        "threshold": threshold,
        "tune_on": tune_on,
    }
    given = {name: value for name, value in settings.items() if value is not None}
    inputs = [*sources, *(benchmarks or ()), *(pairs or ()), *(tune_on or ()), words]
    with protecting(inputs, outputs=[out]):
        if out is not None and not as_vectors:
            saving.check_folder(out)
        job = FuseJob(method.lower(), given, benchmarks or [], data, seed, as_vectors, columns, column)
        source = job.run(sources, to_save=out is not None and not as_vectors)
    if out is not None:
        if as_vectors:
            write_vectors(out, job.vectors(source))
        else:
            saving.save_result(source, out)
        logger.info("Wrote %s", out)
    job.evaluate(source)
    if as_json:
        print_json(
            {"method": job.method, "out": out} | {name: one.as_dict() for name, one in job.reports.items()}
        )
    elif job.reports:
        print("\n\n".join(map(str, job.reports.values())))


def _parse_weights(text: str) -> list[float]:
    try:
        return [float(part) for part in text.split(",")]
    except ValueError:
        raise HiernumError(
            f"--weights takes numbers with commas between, as in 2,1,0.5, not {text!r}."
        ) from None
