"""The model card of a saved folder."""

import json
import re
from dataclasses import asdict

from hiernum.encoding.record import Record
from hiernum.layout import printable
from hiernum.modeling import HiernumConfig, HiernumTokenizer

_CARD = """\
---
library_name: hiernum
pipeline_tag: sentence-similarity
{base_model}tags: [hiernum, sentence-transformers, feature-extraction, ontology]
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

After `import hiernum` it also loads with `AutoModel`, `AutoTokenizer`, `pipeline` and `SentenceTransformer`.

## Routes

{routes}

## Training

{training}
"""


def model_card(config: HiernumConfig, tokenizer: HiernumTokenizer, record: Record | None) -> str:
    is_hub_id = re.fullmatch(r"[\w.-]+/[\w.-]+", config.base_name)
    return _CARD.format(
        base_model=f"base_model: {json.dumps(config.base_name)}\n" if is_hub_id else "",
        base=_code(config.base_name),
        concepts=config.concept_count,
        ontology=_code(tokenizer.ontology.name),
        format=config.hiernum_format,
        length=tokenizer.model_max_length,
        width=config.projection_dim,
        routes=_settings(asdict(config.get_routes())),
        training=f"{_settings(record.recipe)}\n\n```\n{record}\n```" if record else "None.",
    )


def _code(text: str) -> str:
    """Inline code, inside which Markdown and HTML stay text."""
    return "`" + printable(text).replace("`", "'") + "`"


def _settings(values: dict[str, object]) -> str:
    return "\n".join(f"- {name}: {_code(str(value))}" for name, value in values.items())
