add_subdirectory(lowering)

add_part(onnxruntime_engine
  SOURCES attribution.cpp onnxruntime_engine.cpp partition_plan.cpp probed_model.cpp profiler_trace.cpp session.cpp
  USES documents lowering model model_formats stats system ${CMAKE_DL_LIBS})
target_include_directories(onnxruntime_engine SYSTEM PRIVATE ${ONNXRUNTIME_HEADERS})
set_source_files_properties(session.cpp PROPERTIES
  COMPILE_DEFINITIONS "ORT_API_MANUAL_INIT;ONNXRUNTIME_LIBRARY=\"${ONNXRUNTIME_LIBRARY}\"")
