# What can be decided without Core ML, and so is tested directly.
add_part(coreml_rules
  SOURCES analytics.cpp conventions.cpp memory_layout.cpp word_counts.cpp
  USES documents model)

add_part(coreml_engine
  SOURCES
    compute_plan.cpp configuration.cpp coreml_engine.cpp feature_values.cpp loaded_model.cpp pixel_buffer.cpp
    private_analytics.cpp
  USES coreml_rules documents model objc_layer system)
