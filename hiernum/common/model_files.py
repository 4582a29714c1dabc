"""The names of the files in a model's folder."""

from pathlib import Path

# Every name that a save of a model or of an export can write.
MODEL_FILES = (
    *("sentence_bert_config.json", "modules.json", "config.json", "README.md", "training.json"),
    *("ontology.json", "tokenizer.json", "model.safetensors", "tokenizer_config.json", "chat_template.jinja"),
    *("checksums.json", "config_sentence_transformers.json", "hiernum_classes.py"),
    *("tables.safetensors", "lexicon.jsonl", "vectors.safetensors"),
    *("model.onnx", "model.onnx.data", "model_int8.onnx", "model_int8.onnx.data"),
)
# Further files that transformers and sentence-transformers may read.
_ALSO_READ = (
    *("model*.safetensors*", "pytorch_model*", "adapter_*", "config.*.json", "*_config.json"),
    *("tokenizer.*", "added_tokens.json", "special_tokens_map.json", "tekken.json", "tiktoken.model"),
    *("chat_template.*", "additional_chat_templates", "additional_chat_templates/*"),
)


def loaded_files(folder: Path) -> set[Path]:
    """Return the files in a hiernum model's folder that loading it may read."""
    return {file for pattern in (*MODEL_FILES, *_ALSO_READ) for file in folder.glob(pattern)}
