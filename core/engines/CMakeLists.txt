add_subdirectory(onnxruntime)
add_part(engines SOURCES engine.cpp USES documents onnxruntime_engine)
