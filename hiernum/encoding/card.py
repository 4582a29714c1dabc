"""The model card of a saved folder."""

import json
import re
from dataclasses import asdict

from hiernum.encoding.backends.base import Backend
from hiernum.encoding.record import Record
from hiernum.hub import FORMAT
from hiernum.layout import printable

_CARD = """\
---
library_name: hiernum
pipeline_tag: sentence-similarity
{base_model}tags: [hiernum, {library}, feature-extraction, ontology]
---

# A sentence encoder with an ontology

This is {base} with the {concepts:,} concepts of {ontology}, saved in version {format} of hiernum's
format. It reads up to {length} tokens and gives unit vectors of {width} numbers.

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

_USES = {
    None: "After `import hiernum` it also loads with `AutoModel`, `AutoTokenizer`, `pipeline` and "
    "`SentenceTransformer`.",
    "onnx": 'It is an export for ONNX Runtime, and needs no torch. `backend="int8"` is quicker.',
    "static": "It is a static export: sums of vectors distilled from the model, which need only NumPy. "
    "The figures below are the full model's.",
}


def model_card(backend: Backend, record: Record | None) -> str:
    is_hub_id = re.fullmatch(r"[\w.-]+/[\w.-]+", backend.base_name)
    return _CARD.format(
        base_model=f"base_model: {json.dumps(backend.base_name)}\n" if is_hub_id else "",
        library=backend.export or "sentence-transformers",
        base=_code(backend.base_name),
        concepts=len(backend.tagger.ontology),
        ontology=_code(backend.tagger.ontology.name),
        format=FORMAT,
        length=backend.max_length,
        width=backend.width,
        use=_USES[backend.export],
        routes=_settings(asdict(backend.routes)),
        training=f"{_settings(record.recipe)}\n\n```\n{record}\n```" if record else "None.",
    )


def _code(text: str) -> str:
    """Inline code, inside which Markdown and HTML stay text."""
    return "`" + printable(text).replace("`", "'") + "`"


def _settings(values: dict[str, object]) -> str:
    return "\n".join(f"- {name}: {_code(str(value))}" for name, value in values.items())
