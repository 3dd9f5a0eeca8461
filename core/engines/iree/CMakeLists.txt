add_part(iree_engine
  SOURCES compiled_module.cpp description.cpp iree_engine.cpp mlir_outline.cpp running_module.cpp tools.cpp
  USES bundle documents model system)
