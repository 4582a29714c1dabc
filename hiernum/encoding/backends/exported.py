"""An exported model's folder, which opens without torch. models/README.md describes its files."""

import hashlib
import json
import shutil
from collections.abc import Iterable
from dataclasses import asdict
from pathlib import Path
from typing import Any, Self

from safetensors.numpy import load_file, save_file
from tokenizers import Tokenizer

from hiernum.channel import Tables
from hiernum.encoding.backends.base import Backend
from hiernum.hub import FORMAT, ONTOLOGY_FILE
from hiernum.ontology import Ontology
from hiernum.routes import Routes
from hiernum.swapping import CONFIG_FILE
from hiernum.tagging import Tagger

_TOKENIZER_FILE, _TABLES_FILE, _LEXICON_FILE = "tokenizer.json", "tables.safetensors", "lexicon.jsonl"


class Exported(Backend):
    """`folder` may be a temporary one, which then lasts as long as this object."""

    fixed_routes = (*Backend.fixed_routes, "enrichment")

    def __init__(self, folder: Any, config: dict[str, Any], name: str) -> None:
        self._kept, self._config, self.name = folder, config, name
        self.folder = Path(folder if isinstance(folder, str) else folder.name)
        self.base_name, self.text_size = config["base_name"], config["text_size"]
        self.routes = Routes(**config["routes"])
        self._tables = Tables(**load_file(self.folder / _TABLES_FILE))
        self._splitter = Tokenizer.from_file(str(self.folder / _TOKENIZER_FILE))
        snapshot = self.folder / ONTOLOGY_FILE
        prepared = (self.folder / _LEXICON_FILE).read_bytes(), _digest([snapshot])
        self._tagger = Tagger(Ontology.load(snapshot), **config["tagger_settings"], prepared=prepared)

    @property
    def tagger(self) -> Tagger:
        return self._tagger

    @property
    def tables(self) -> Tables:
        return self._tables

    @property
    def splitter(self) -> Tokenizer:
        return self._splitter

    @property
    def prompts(self) -> dict[str | None, str]:
        return {None: self._config["default_prompt"], **self._config["prompts"]}

    def write(self, folder: Path) -> None:
        # Only plain names, lest a stranger's configuration have some other file copied.
        for name in self._config["files"]:
            shutil.copyfile(self.folder / Path(name).name, folder / Path(name).name)
        if _digest(folder.iterdir()) != self._config["digest"]:
            raise OSError(f"the files in {self.folder} have changed since this model was loaded from them")
        _write_config(folder, self._present_config())

    def digest(self) -> str:
        return f"{self.name} {self._config['digest']}"

    def __reduce__(self) -> tuple[Any, ...]:
        """Another process opens the folder again."""
        return type(self), (str(self.folder), self._present_config(), self.name)

    def __deepcopy__(self, memo: object) -> Self:
        """It shares a temporary folder, and so keeps it."""
        return type(self)(self._kept, self._present_config(), self.name)

    def _present_config(self) -> dict[str, Any]:
        return self._config | {"routes": asdict(self.routes)}


def complete(folder: Path, source: Backend, export: str) -> dict[str, Any]:
    """Add what every export has to a folder that holds its weights, and return its configuration."""
    save_file(source.tables._asdict(), folder / _TABLES_FILE)
    source.splitter.save(str(folder / _TOKENIZER_FILE), pretty=False)
    source.tagger.ontology.save(folder / ONTOLOGY_FILE)
    (folder / _LEXICON_FILE).write_bytes(source.tagger.prepare(_digest([folder / ONTOLOGY_FILE])))
    prompts = source.prompts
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
        "files": sorted(file.name for file in folder.iterdir()),
        "digest": _digest(folder.iterdir()),
    }
    _write_config(folder, config)
    return config


def _digest(files: Iterable[Path]) -> str:
    digest = hashlib.sha256()
    for file in sorted(files):
        with file.open("rb") as stream:
            digest.update(hashlib.file_digest(stream, "sha256").digest())
    return digest.hexdigest()


def _write_config(folder: Path, config: dict[str, Any]) -> None:
    (folder / CONFIG_FILE).write_text(json.dumps(config, indent=2) + "\n", encoding="utf-8")
