"""Running a small transformer from its safetensors, as an int8 ONNX graph, with no torch."""
