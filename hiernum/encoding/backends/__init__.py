"""Back ends that turn tokens into text vectors: torch, ONNX Runtime and static embeddings.

Only the torch back end and the exporters import torch.
"""
