add_part(model
  SOURCES
    compiled_reader.cpp coreml_features.cpp coreml_reader.cpp coreml_types.cpp data_type.cpp describe.cpp
    graph.cpp mil_reader.cpp npy.cpp onnx_reader.cpp package.cpp protobuf_file.cpp tensor.cpp weights.cpp
  USES documents model_formats system)
