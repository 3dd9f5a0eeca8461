add_subdirectory(coreml)
add_subdirectory(objc)
add_subdirectory(onnxruntime)
add_part(engines SOURCES engine.cpp USES coreml_engine documents onnxruntime_engine)
