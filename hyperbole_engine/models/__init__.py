"""A bundle, and its models on ONNX Runtime."""
