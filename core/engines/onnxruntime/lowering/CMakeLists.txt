add_part(lowering
  SOURCES
    lowering.cpp onnx_builder.cpp op_context.cpp scope.cpp
    ops_elementwise.cpp ops_layers.cpp ops_layout.cpp ops_recurrent.cpp ops_reduction.cpp ops_slicing.cpp
  USES documents model model_formats system)
