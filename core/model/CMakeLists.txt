add_part(model
  SOURCES
    chain.cpp compiled_header.cpp compiled_metadata.cpp compiled_reader.cpp content_id.cpp coreml_features.cpp
    coreml_model.cpp coreml_types.cpp data_type.cpp decompress.cpp describe.cpp graph.cpp graph_index.cpp
    input_roles.cpp json_files.cpp mask_value.cpp mil_reader.cpp mil_scanner.cpp mil_text_interface.cpp
    mil_text_reader.cpp mil_text_values.cpp network_reader.cpp npy.cpp onnx_description.cpp onnx_reader.cpp
    onnx_sketch.cpp package.cpp protobuf_file.cpp specification_hash.cpp specification_reader.cpp tensor.cpp
    weight_summary.cpp weights.cpp wire.cpp
  USES bundle documents model_formats system)
