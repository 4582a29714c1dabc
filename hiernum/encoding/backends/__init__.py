"""What turns tokens into text vectors: torch, ONNX Runtime, or a table. Only the first imports torch."""
