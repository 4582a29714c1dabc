"""Writing users' files, so that nothing is lost."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from hiernum.errors import HiernumError
from hiernum.files import StrPath


def check_not_input(output: StrPath, source: StrPath) -> None:
    target, origin = Path(output).expanduser(), Path(source).expanduser()
    if target.exists() and origin.exists() and target.samefile(origin):
        raise HiernumError(f"{output} is the input, and writing to it would lose it. Choose another file.")


def visible_names(folder: StrPath) -> list[str]:
    """What a folder that is to be written holds, but for hidden files. One that cannot be is refused."""
    path = Path(folder).expanduser()
    nearest = next(place for place in (path, *path.parents) if place.exists())
    if not nearest.is_dir():
        raise HiernumError(f"Cannot save in {folder}: {nearest} is a file. Choose a new or empty folder.")
    with _scratch_in(nearest, folder):
        return sorted(file.name for file in path.glob("[!.]*"))


@contextmanager
def replacing(path: StrPath) -> Iterator[Path]:
    """A scratch path for a file, which takes the place of `path` only if the block succeeds."""
    target = Path(path).expanduser().resolve()
    with _scratch_in(target.parent, path) as scratch:
        yield scratch / target.name
        (scratch / target.name).replace(target)


@contextmanager
def _scratch_in(folder: Path, output: StrPath) -> Iterator[Path]:
    try:
        folder.mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory(dir=folder, prefix=".hiernum-") as scratch:
            yield Path(scratch)
    except OSError as error:
        raise HiernumError(
            f"Cannot write {output}: {error.strerror or error}. Choose another place."
        ) from error
