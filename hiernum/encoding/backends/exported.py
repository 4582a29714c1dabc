"""An exported model's folder, which opens without torch. models/README.md describes its files."""

import json
import shutil
from dataclasses import asdict
from pathlib import Path
from typing import Any, Self

from safetensors.numpy import load_file, save_file
from tokenizers import Tokenizer

from hiernum.encoding.backends.backend import Backend
from hiernum.errors import HiernumError
from hiernum.ontology import Ontology
from hiernum.routes.channel import Tables
from hiernum.routes.settings import Routes
from hiernum.storage.atomic_save import CONFIG_FILE, MODEL_FILES
from hiernum.storage.checksums import checksum, combined, file_checksums, verify
from hiernum.storage.confinement import check_model
from hiernum.storage.hub import FORMAT, ONTOLOGY_FILE, TOKENIZER_FILE
from hiernum.tagging import Tagger

_TABLES_FILE, _LEXICON_FILE = "tables.safetensors", "lexicon.jsonl"


class ExportedBackend(Backend):
    """The base class of back ends that run an export.

    `folder` is a path, or a `TemporaryDirectory` that is then kept alive as long as this object.
    """

    fixed_routes = (*Backend.fixed_routes, "enrichment")

    def __init__(self, folder: Any, config: dict[str, Any], name: str) -> None:
        self._folder_owner, self._config, self.name = folder, config, name
        self.folder = Path(folder if isinstance(folder, str) else folder.name)
        self._verify()
        self.base_name, self.text_size = config["base_name"], config["text_size"]
        self.routes = Routes(**config["routes"])
        self._tables = Tables(**load_file(self.folder / _TABLES_FILE))
        self._fast_tokenizer = Tokenizer.from_file(str(self.folder / TOKENIZER_FILE))
        snapshot = self.folder / ONTOLOGY_FILE
        prepared = (self.folder / _LEXICON_FILE).read_bytes(), _lexicon_key(snapshot)
        self._tagger = Tagger(Ontology.load(snapshot), **config["tagger_settings"], prepared=prepared)

    @property
    def tagger(self) -> Tagger:
        return self._tagger

    @property
    def tables(self) -> Tables:
        return self._tables

    @property
    def fast_tokenizer(self) -> Tokenizer:
        return self._fast_tokenizer

    @property
    def prompts(self) -> dict[str | None, str]:
        return {None: self._config["default_prompt"], **self._config["prompts"]}

    def write(self, folder: Path) -> None:
        check_model(self.folder)
        for name in self._config["files"]:
            shutil.copyfile(self.folder / name, folder / name)
        if not _has_digest(folder, self._config):
            raise OSError(f"the files in {self.folder} have changed since this model was loaded from them")
        _write_config(folder, self._current_config())

    def _verify(self) -> None:
        """Refuse the folder unless it holds the files that the configuration describes."""
        config = self._config
        check_model(self.folder)
        if others := {*config["files"], *config.get("checksums", ())} - {*MODEL_FILES}:
            raise HiernumError(
                f"{self.folder / CONFIG_FILE} lists {min(others)!r}, which is not a file of an export. "
                "Export the model again."
            )
        if "checksums" in config:
            verify(self.folder, config["checksums"])
        elif not _has_digest(self.folder, config):
            raise HiernumError(
                f"{self.folder} is damaged: one of {', '.join(config['files'])} has changed since it was "
                "saved. Copy the folder again."
            )

    def digest(self) -> str:
        return f"{self.name} {self._config['digest']}"

    def space(self) -> str:
        """Return the space's id. An ONNX export, in float32 or int8, shares that of its source model."""
        return self._config.get("space") or self._config["digest"]

    def __reduce__(self) -> tuple[Any, ...]:
        """Pickle the folder's path, so that another process opens the folder again."""
        return type(self), (str(self.folder), self._current_config(), self.name)

    def __deepcopy__(self, memo: object) -> Self:
        """Open the folder again. The copy shares a temporary folder, and keeps it alive too."""
        return type(self)(self._folder_owner, self._current_config(), self.name)

    def _current_config(self) -> dict[str, Any]:
        return self._config | {"routes": asdict(self.routes)}


def finish_export(folder: Path, source: Backend, export: str) -> dict[str, Any]:
    """Add the files that every export has to a folder that holds its weights. Return the configuration."""
    save_file(source.tables._asdict(), folder / _TABLES_FILE)
    source.fast_tokenizer.save(str(folder / TOKENIZER_FILE), pretty=False)
    source.tagger.ontology.save(folder / ONTOLOGY_FILE)
    (folder / _LEXICON_FILE).write_bytes(source.tagger.prepare(_lexicon_key(folder / ONTOLOGY_FILE)))
    prompts, names = source.prompts, sorted(file.name for file in folder.iterdir())
    config = {
        "model_type": f"hiernum-{export}",
        "hiernum_format": FORMAT,
        "export": export,
        "base_name": source.base_name,
        "text_size": source.text_size,
        "routes": asdict(source.routes),
        "concept_checksum": source.tagger.ontology.checksum,
        "tagger_settings": source.tagger.settings,
        "default_prompt": prompts.pop(None),
        "prompts": prompts,
        "files": names,
        "checksums": file_checksums(folder, names, quick=True),
        "digest": combined(file_checksums(folder, names)),
    }
    if export == "onnx":
        config["space"] = source.space()
    _write_config(folder, config)
    return config


def _has_digest(folder: Path, config: dict[str, Any]) -> bool:
    """Tell whether the export's files match its digest, allowing for Windows line endings."""
    return any(
        combined(file_checksums(folder, config["files"], unix_newlines=converted)) == config["digest"]
        for converted in (False, True)
    )


def _lexicon_key(snapshot: Path) -> str:
    """Return the key that ties the stored lexicon to this ontology snapshot."""
    return combined({snapshot.name: checksum(snapshot)})


def _write_config(folder: Path, config: dict[str, Any]) -> None:
    (folder / CONFIG_FILE).write_text(json.dumps(config, indent=2) + "\n", encoding="utf-8")
