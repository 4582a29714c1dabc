"""Word vectors in word2vec (text and binary), GloVe, fastText .vec and NumPy files, gzipped or not."""

import codecs
import io
import logging
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from itertools import chain, takewhile
from statistics import mode
from typing import Any
from zipfile import BadZipFile

import numpy as np

from hiernum.common.files import (
    MAX_PACKING_RATIO,
    StrPath,
    decode,
    ending,
    read_bytes,
    unpacked,
    user_path,
    using_encoding,
)
from hiernum.common.outputs import writing_bytes
from hiernum.errors import HiernumError

MAX_LINE = 1 << 20
_BLOCK = 1 << 20
_HEADER = re.compile(rb"\s*(\d{1,12})[ \t]+([1-9]\d{0,5})[ \t\r]*\n")
_NUMBER = re.compile(rb"[-+]?(?:(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?|nan|inf)", re.IGNORECASE)
_STRAY_NUMBER = re.compile(rb"\s-?\d\.\d{3,}\S*$")
_CONTROL = re.compile(rb"[\0-\x08\x0e-\x1f]")
_FASTTEXT_MODEL = b"\xba\x16O/"
_NPY = b"\x93NUMPY"
_WORD_LISTS = (".vocab", ".words", ".txt")

Batch = tuple[list[bytes], np.ndarray]

logger = logging.getLogger(__name__)


class Vectors(Mapping[str, np.ndarray]):
    """A mapping from each word to its vector. Of a repeated word, the first vector is kept.

    Attributes:
        words: The distinct words.
        matrix: Their vectors, as float32 of shape (words, width).
        rows: Each word's index in both.
    """

    def __init__(self, words: Sequence[str], matrix: np.ndarray, *, in_place: bool = False) -> None:
        """Check the vectors, and drop repeated words.

        Args:
            words: One word for each row of `matrix`.
            matrix: Finite numbers, of shape (words, width).
            in_place: Drop repeated words by moving rows within `matrix`, and not by copying it.
        """
        self.words, self.matrix = list(words), np.asarray(matrix, np.float32)
        if self.matrix.ndim != 2 or len(self.matrix) != len(self.words):
            raise HiernumError(
                f"Expected a matrix with a row for each of {len(self.words):,} words, "
                f"not one of the shape {self.matrix.shape}."
            )
        if len(broken := np.flatnonzero(~np.isfinite(self.matrix.sum(axis=1)))):
            raise HiernumError(f"The vector of {self.words[broken[0]]!r} is not finite. Remove that word.")
        self.rows: dict[str, int] = {}
        for row, word in enumerate(self.words):
            self.rows.setdefault(word, row)
        if len(self.rows) < len(self.words):
            self._drop_repeats(in_place)

    def _drop_repeats(self, in_place: bool) -> None:
        kept = np.fromiter(self.rows.values(), np.int64)
        target = self.matrix[: len(kept)] if in_place else np.empty_like(self.matrix[: len(kept)])
        for start in range(0, len(kept), 1024):
            target[start : start + 1024] = self.matrix[kept[start : start + 1024]]
        self.words, self.matrix = list(self.rows), target
        self.rows.update(zip(self.words, range(len(kept)), strict=True))

    @classmethod
    def of(cls, vectors: Any) -> "Vectors":
        """Convert word vectors that are in memory.

        Args:
            vectors: gensim's KeyedVectors, or a mapping from words to vectors of one length.
        """
        if isinstance(vectors, cls):
            return vectors
        if hasattr(vectors, "index_to_key"):
            return cls(vectors.index_to_key, vectors.vectors)
        if isinstance(vectors, Mapping) and all(isinstance(word, str) for word in vectors):
            with suppress(ValueError, TypeError):
                return cls(list(vectors), np.array(list(vectors.values()), np.float32))
        raise HiernumError(
            "Word vectors must be gensim's KeyedVectors, or a mapping from words to vectors of one length. "
            "To read a file, use hiernum.vectors.read_vectors."
        )

    def __getitem__(self, word: str) -> np.ndarray:
        return self.matrix[self.rows[word]]

    def __contains__(self, word: object) -> bool:
        return word in self.rows

    def __iter__(self) -> Iterator[str]:
        return iter(self.words)

    def __len__(self) -> int:
        return len(self.words)


def read_vectors(path: StrPath, *, encoding: str | None = None) -> Vectors:
    """Read word vectors, telling the format from the content.

    Args:
        path: A word2vec (text or binary), GloVe, fastText .vec, .npz or .npy file, gzipped or not. An .npy
            file needs its words beside it, one a line, in a .vocab, .words or .txt file.
        encoding: The encoding of words that are not UTF-8.
    """
    with using_encoding(encoding), _opened(path) as (first, blocks):
        if first.startswith(b"PK\3\4"):
            words, matrix = _read_npz(path)
        elif first.startswith(_NPY):
            words, matrix = _read_npy(path)
        else:
            words, matrix = _read_word2vec(first, blocks, path)
    try:
        return Vectors(words, matrix, in_place=True)
    except HiernumError as error:
        raise HiernumError(f"{path}: {error}") from error


def holds_vectors(path: StrPath) -> bool:
    """Tell whether a file starts as word vectors do, rather than as a table or an ontology."""
    with _opened(path) as (first, _):
        if first.startswith(b"PK\3\4"):
            return b".npy" in first[:256]
        if first.startswith((_NPY, _FASTTEXT_MODEL)) or _HEADER.match(first):
            return True
    # Zero bytes are dropped so that a file in UTF-16 gets this reader's message.
    rows = [row for line in first[:MAX_LINE].replace(b"\0", b"").splitlines()[:20] if (row := line.split())]
    numeric = [len(row) > 2 and all(map(_NUMBER.fullmatch, row[1:])) for row in rows]
    pairs_of_ids = all(len(row) == 3 and row[0].isdigit() and row[1].isdigit() for row in rows)
    # A table's header ends in a name, and its rows have a second text, if here and there a number.
    return not pairs_of_ids and 2 * sum(numeric) > len(rows) and bool(_NUMBER.fullmatch(rows[0][-1]))


@contextmanager
def _opened(path: StrPath) -> Iterator[tuple[bytes, Iterator[bytes]]]:
    """Open a file as its first block and an iterator over the rest. It may be too large to read whole."""
    try:
        with unpacked(path) as stream:
            limit = max(64 * MAX_LINE, MAX_PACKING_RATIO * user_path(path).stat().st_size)
            blocks = _blocks(stream, limit, path)
            yield next(blocks, b"").removeprefix(codecs.BOM_UTF8), blocks
    except BadZipFile as error:
        raise HiernumError(f"{path} is damaged or cut off ({error}). Fetch it again.") from error


def _blocks(stream: io.BufferedIOBase, limit: int, path: StrPath) -> Iterator[bytes]:
    """Yield blocks that end with a line, unless that line is too long. Refuse more than `limit` bytes."""
    while block := stream.read(_BLOCK) + stream.readline(MAX_LINE):
        if (limit := limit - len(block)) < 0:
            raise HiernumError(
                f"{path} unpacks to far more than its size. If you trust it, unpack it yourself."
            )
        yield block


def _read_word2vec(first: bytes, blocks: Iterator[bytes], path: StrPath) -> tuple[list[str], np.ndarray]:
    """Read word2vec's binary or text format, or GloVe's, which lacks the first line of counts."""
    if first.startswith(_FASTTEXT_MODEL):
        raise HiernumError(f"{path} is a whole fastText model. Give the .vec file that comes with it.")
    if first.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        raise HiernumError(f"{path} is in UTF-16. Save it as UTF-8.")
    if b"\r" in first.strip() and b"\n" not in first:
        raise HiernumError(f"{path} ends its lines with carriage returns alone. Save it with line feeds.")
    header = _HEADER.match(first)
    body = first[header.end() :] if header else first
    width = int(header[2]) if header else _width(body, path)
    if header and _is_binary(body):
        batches = _binary(chain([body], blocks), width, path)
    else:
        batches = _text(chain([body], blocks), width, header[0].count(b"\n") if header else 0, path)
    words: list[bytes] = []
    values = bytearray()  # grows in place, so the matrix is never held twice
    for batch, rows in batches:
        words += batch
        values += rows.data
    if header and len(words) != int(header[1]):
        raise HiernumError(
            f"{path} announces {int(header[1]):,} vectors in its first line but has {len(words):,}. "
            "Fetch it again or, if you changed it, correct that line."
        )
    if not words:
        raise HiernumError(f"{path} has no vectors. Expected a word and its numbers on each line.")
    return _decode_words(words, path), np.frombuffer(values, np.float32).reshape(-1, width)


def _decode_words(words: list[bytes], path: StrPath) -> list[str]:
    texts = [word.decode(errors="replace") for word in words]
    # word2vec cuts long words in the middle of a letter, so a UTF-8 file may have a few broken ones.
    broken = sum("\ufffd" in text and text.encode() != word for text, word in zip(texts, words, strict=True))
    if broken and 2 * broken > sum(not word.isascii() for word in words):
        return decode(b" \n".join(words), path).split(" \n")
    if broken:
        logger.warning("%s: %d words are not UTF-8, and will match no text.", path, broken)
    return texts


def _width(block: bytes, path: StrPath) -> int:
    """Infer the vectors' width from the numbers that end the first lines. A word may itself be a number."""
    lines = [fields for line in block.lstrip().split(b"\n", 20)[:20] if (fields := line.split())]
    counts = [len(list(takewhile(_NUMBER.fullmatch, fields[:0:-1]))) for fields in lines]
    if not counts or not mode(counts):
        raise HiernumError(
            f"{path} has no word vectors. Expected word2vec, GloVe, fastText .vec or NumPy .npz: "
            "in a text file, a word and its numbers on each line, with spaces between and decimal points."
        )
    return mode(counts)


def _is_binary(body: bytes) -> bool:
    """Tell word2vec's binary format from its text format, by the bytes after the header."""
    fields = body.lstrip().partition(b"\n")[0].split()
    if len(fields) > 1 and len(fields[-1]) + len(fields) > 3 and _NUMBER.fullmatch(fields[-1]):
        return bool(_CONTROL.search(b"".join(fields[1:])))
    return bool(_CONTROL.search(body, 0, 4096)) or not b"".join(fields[1:]).isascii()


def _binary(blocks: Iterator[bytes], width: int, path: StrPath) -> Iterator[Batch]:
    """Yield each block's words and their numbers, of shape (words * width,)."""
    rest = b""
    for block in blocks:
        data, start, words, rows = rest + block, 0, [], []
        while 0 <= (space := data.find(b" ", start)) < len(data) - 4 * width:
            words.append(data[start:space].lstrip(b"\n"))
            start = space + 1 + 4 * width
            rows.append(data[space + 1 : start])
        yield words, np.frombuffer(b"".join(rows), "<f4").astype(np.float32, copy=False)
        if len(rest := data[start:]) > MAX_LINE + 4 * width:
            break
    if rest.strip():
        raise HiernumError(f"{path} breaks off inside a vector. Fetch it again.")


def _text(blocks: Iterator[bytes], width: int, done: int, path: StrPath) -> Iterator[Batch]:
    """Yield each block's words and vectors, of shape (words, width). `done` lines precede the blocks."""
    for block in blocks:
        lines = block.split(b"\n")
        if not lines[-1]:
            lines.pop()
        if not lines:
            continue
        if len(lines[-1]) >= MAX_LINE:
            raise HiernumError(
                f"{path}, line {done + len(lines)}: longer than the limit of 1 MiB. Check the file."
            )
        cut = [line.partition(b" ") for line in lines]
        try:
            yield [word for word, _, _ in cut], _numbers([rest.rstrip() for _, _, rest in cut], width)
        except ValueError:  # tabs, empty lines, words with spaces, or a fault
            pairs = [
                _cut(line, width, f"{path}, line {n}")
                for n, line in enumerate(lines, done + 1)
                if line.strip()
            ]
            if pairs:
                yield (
                    [word for word, _ in pairs],
                    _checked([rest for _, rest in pairs], lines, width, done, path),
                )
        done += len(lines)


def _numbers(lines: list[bytes], width: int) -> np.ndarray:
    """Parse lines of `width` numbers with single spaces into shape (lines, width), or raise ValueError."""
    import pyarrow as pa
    from pyarrow import csv

    # Speed trick: Arrow's CSV reader parses the floats in bulk.
    names = list(map(str, range(width)))
    table = csv.read_csv(
        pa.BufferReader(b"\n".join(lines) + b"\n"),
        csv.ReadOptions(column_names=names, block_size=2 * MAX_LINE, use_threads=False),
        csv.ParseOptions(delimiter=" ", quote_char=False, ignore_empty_lines=False),
        csv.ConvertOptions(column_types=dict.fromkeys(names, pa.float32()), null_values=[]),
    )
    return np.concatenate([np.asarray(batch.to_tensor()) for batch in table.to_batches()])


def _cut(line: bytes, width: int, place: str) -> tuple[bytes, bytes]:
    """Split a line into its word, which may have spaces, and its last `width` fields."""
    word, *numbers = line.rsplit(None, width)
    if len(numbers) < width or _STRAY_NUMBER.search(word[-40:]):
        raise HiernumError(
            f"{place}: expected a word and {width} numbers, but found {len(line.split())} fields. "
            "Correct or remove the line."
        )
    return word.strip(), b" ".join(numbers)


def _checked(numbers: list[bytes], lines: list[bytes], width: int, done: int, path: StrPath) -> np.ndarray:
    """Parse as `_numbers` does, but name the line and the field that is no number."""
    try:
        return _numbers(numbers, width)
    except ValueError as error:
        for n, line in enumerate(lines, done + 1):
            for field in line.rsplit(None, width)[1:]:
                if not _NUMBER.fullmatch(field):
                    raise HiernumError(
                        f"{path}, line {n}: expected {width} numbers with decimal points after the word, but "
                        f"found {field[:40].decode(errors='replace')!r}. Correct or remove the line."
                    ) from error
        raise HiernumError(
            f"{path}, after line {done}: unreadable numbers ({error}). Check the file."
        ) from error


def _read_npz(path: StrPath) -> tuple[list[str], np.ndarray]:
    """Read an archive that holds one array of words and one matrix."""
    fix = "Save it as numpy.savez(path, words=numpy.array(words, dtype=str), vectors=matrix)."
    try:
        with np.load(io.BytesIO(read_bytes(path))) as archive:
            arrays = [array for array in archive.values() if isinstance(array, np.ndarray)]
    except ValueError as error:
        raise HiernumError(f"{path} holds pickled objects, which are not safe to load. {fix}") from error
    lists = [array for array in arrays if array.ndim == 1 and array.dtype.kind in "US"]
    tables = [array for array in arrays if array.ndim == 2 and array.dtype.kind in "fiu" and array.size]
    if len(lists) != 1 or len(tables) != 1 or len(lists[0]) != len(tables[0]):
        raise HiernumError(f"{path} must hold one array of words and one matrix with a row for each. {fix}")
    words = np.strings.decode(lists[0], "utf-8", "replace") if lists[0].dtype.kind == "S" else lists[0]
    return words.tolist(), tables[0].astype(np.float32, copy=False)


def _read_npy(path: StrPath) -> tuple[list[str], np.ndarray]:
    """Read a bare matrix, and its words from a file of the same stem that has one a line."""
    file = user_path(str(path).removesuffix(".gz"))
    beside = [file.with_suffix(suffix) for suffix in _WORD_LISTS]
    if not (names := next((one for one in beside if one.is_file()), None)):
        raise HiernumError(f"{path} has no words. Put them beside it, one a line, as {beside[0].name}.")
    try:
        matrix = np.load(io.BytesIO(read_bytes(path))).astype(np.float32, copy=False)
    except (ValueError, TypeError) as error:
        raise HiernumError(f"{path} is cut off, or is not a matrix of numbers. Save it again.") from error
    return re.split(r"\r?\n", decode(read_bytes(names), names).rstrip("\r\n")), matrix


def write_vectors(path: StrPath, vectors: Any) -> None:
    """Write word vectors in word2vec's format.

    The format ends a word at a space, so the spaces in one become underscores.

    Args:
        path: The file: binary if the name ends in .bin, and else text; gzipped if .gz follows.
        vectors: A mapping from words to vectors of one length, or gensim's KeyedVectors.
    """
    given = Vectors.of(vectors)
    table = Vectors(["_".join(word.split()) or "_" for word in given.words], given.matrix)
    binary = ending(path) == ".bin"
    # Nine digits give back every float32.
    line = " ".join(["%.9g"] * table.matrix.shape[1])
    with writing_bytes(path, gzip_level=3) as file:
        file.write(b"%d %d\n" % table.matrix.shape)
        for word, row in zip(table.words, table.matrix, strict=True):
            numbers = row.astype("<f4").tobytes() if binary else (line % tuple(row.tolist())).encode()
            file.write(b"%b %b\n" % (word.encode(errors="replace"), numbers))
