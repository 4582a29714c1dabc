"""The model card of a saved folder."""

import json
import re
from dataclasses import asdict
from typing import Any

from hiernum.common.terminal import printable
from hiernum.encoding.backends.backend import Backend
from hiernum.encoding.record import Record
from hiernum.storage.hub import FORMAT

_CARD = """\
---
library_name: hiernum
pipeline_tag: sentence-similarity
{base_model}tags: [hiernum, {library}, feature-extraction, ontology]
---

# A sentence encoder with an ontology

{summary}

The folder holds the ontology's names, definitions and links, so the ontology's licence applies to it, as well
as the base model's.

## Use

```python
from hiernum import Encoder

encoder = Encoder.from_pretrained("FOLDER_OR_ID")
encoder.score("one text", "another")
print(encoder.explain("one text", "another"))
```

{use}

## Routes

{routes}

## Training

{training}
"""

_SUMMARY = """\
This is {base} with the {concepts:,} concepts of {ontology}, saved in version {format} of hiernum's
format. It gives unit vectors of {width} numbers, and reads long texts whole, in windows of {length} tokens.\
"""
# Matches the summary in the wording of every release.
_ANY_SUMMARY = re.compile(
    r"This is `[^`]*` with the [\d,]+ concepts of `[^`]*`, saved in version \d+ of hiernum's\nformat\. "
    r"(It reads up to \d+ tokens and gives unit vectors of \d+ numbers"
    r"|It gives unit vectors of \d+ numbers, and reads long texts whole, in windows of \d+ tokens)\."
)

_USES = {
    None: "After `import hiernum` it also loads with `AutoModel`, `AutoTokenizer`, `pipeline` and "
    "`SentenceTransformer`.",
    "onnx": 'It is an export for ONNX Runtime, and needs no torch. `backend="int8"` is quicker.',
    "static": "It is a static export: sums of vectors distilled from the model, which need only NumPy. "
    "The figures below are the full model's.",
}


def model_card(backend: Backend, record: Record | None) -> str:
    """Return the Markdown of a new model card."""
    return _CARD.format(
        base_model=_base_line(backend.base_name),
        library=backend.export or "sentence-transformers",
        summary=_summary(backend),
        use=_USES[backend.export],
        routes=_settings(asdict(backend.routes)),
        training="\n\n".join(_training(record)),
    )


def updated_card(
    card: bytes,
    old_config: dict[str, Any],
    old_record: Record | None,
    backend: Backend,
    record: Record | None,
) -> bytes:
    """Update an existing model card to describe the new model, keeping the user's edits.

    A passage is rewritten only if it still reads as it was generated for the old model.
    """
    newline = "\r\n" if b"\r\n" in card else "\n"
    before = card.decode(errors="surrogateescape").replace(newline, "\n")
    text = _ANY_SUMMARY.sub(lambda _: _summary(backend), before, count=1)
    old_base = _base_line(str(old_config.get("base_name")))
    if old_base or "\nbase_model:" not in text:
        tag = "pipeline_tag: sentence-similarity\n"
        text = text.replace(tag + old_base, tag + _base_line(backend.base_name), 1)
    old_routes, old, new = old_config.get("routes") or {}, _training(old_record), _training(record)
    passages = [
        (_settings({name: old_routes.get(name)}), _settings({name: value}))
        for name, value in asdict(backend.routes).items()
    ]
    passages += zip(old, new, strict=True) if len(old) == len(new) else [("\n\n".join(old), "\n\n".join(new))]
    for generated, present in passages:
        text = text.replace(f"\n{generated}\n", f"\n{present}\n", 1)
    return card if text == before else text.replace("\n", newline).encode(errors="surrogateescape")


def _base_line(name: str) -> str:
    """Return the front matter's `base_model` line, or "" if the name is not a Hub id."""
    return f"base_model: {json.dumps(name)}\n" if re.fullmatch(r"[\w.-]+/[\w.-]+", name) else ""


def _summary(backend: Backend) -> str:
    return _SUMMARY.format(
        base=_code(backend.base_name),
        concepts=len(backend.tagger.ontology),
        ontology=_code(backend.tagger.ontology.name),
        format=FORMAT,
        length=backend.max_length,
        width=backend.width,
    )


def _training(record: Record | None) -> list[str]:
    return [_settings(record.recipe), f"```\n{record}\n```"] if record else ["None."]


def _code(text: str) -> str:
    """Format text as inline code, so that Markdown and HTML in it are not rendered."""
    return "`" + printable(text).replace("`", "'") + "`"


def _settings(values: dict[str, object]) -> str:
    return "\n".join(f"- {name}: {_code(str(value))}" for name, value in values.items())
