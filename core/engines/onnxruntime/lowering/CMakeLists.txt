add_part(lowering
  SOURCES
    box_selection.cpp emitter.cpp function_lowering.cpp lowering.cpp onnx_builder.cpp op_context.cpp ops.cpp
    ops_activation.cpp ops_control.cpp ops_convolution.cpp ops_detection.cpp ops_elementwise.cpp
    ops_gathering.cpp ops_layout.cpp ops_linear.cpp ops_normalization.cpp ops_quantization.cpp ops_random.cpp
    ops_recurrent.cpp ops_reduction.cpp ops_resizing.cpp ops_sampling.cpp ops_slicing.cpp ops_tensor.cpp
    scope.cpp term.cpp
  USES documents model model_formats system)
