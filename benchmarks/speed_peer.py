"""sentence-transformers on ONNX Runtime and OpenVINO in int8, as a worker for speed.py.

It has its own Python, with `sentence-transformers[onnx,openvino]` and `datasets`, since those extras need
an older transformers than hiernum does. It answers each line, a back end and texts, with the seconds taken.
"""

import json
import sys
from contextlib import redirect_stdout
from pathlib import Path
from tempfile import TemporaryDirectory
from time import perf_counter

import sentence_transformers as st
from optimum.intel import OVQuantizationConfig

FILES = {
    "onnx": "onnx/model_qint8_avx512_vnni.onnx",
    "openvino": "openvino/openvino_model_qint8_quantized.xml",
}


def quantised(base: str, models: Path, backend: str, sample: list[str]) -> st.SentenceTransformer:
    folder = models / f"speed-{Path(base).name}-peer-{backend}"
    if not (folder / FILES[backend]).exists():
        model = st.SentenceTransformer(base, backend=backend)
        model.save_pretrained(str(folder))
        if backend == "onnx":
            st.export_dynamic_quantized_onnx_model(model, "avx512_vnni", str(folder))
        else:
            with TemporaryDirectory() as data:
                Path(data, "train.jsonl").write_text("\n".join(json.dumps({"text": text}) for text in sample))
                config = OVQuantizationConfig(num_samples=len(sample))
                st.export_static_quantized_openvino_model(
                    model, config, str(folder), data, "default", "train", "text"
                )
    return st.SentenceTransformer(str(folder), backend=backend, model_kwargs={"file_name": FILES[backend]})


if __name__ == "__main__":
    loaded = {}
    for line in sys.stdin:
        backend, texts = json.loads(line)
        with redirect_stdout(sys.stderr):
            if backend not in loaded:
                loaded[backend] = quantised(sys.argv[1], Path(sys.argv[2]), backend, texts)
            start = perf_counter()
            loaded[backend].encode(texts)
        print(json.dumps(perf_counter() - start), flush=True)
