# In order of preference. Each is a folder whose target, and whose function that gives its EngineKind, are
# called NAME_engine.
set(engines coreml onnxruntime ane iree coreai)

add_subdirectory(objc)
add_part(engine_interface SOURCES engine.cpp loaded_model.cpp USES documents model)
set(engine_list "")
foreach(engine ${engines})
  add_subdirectory(${engine})
  target_link_libraries(${engine}_engine PRIVATE engine_interface)
  string(APPEND engine_list "ANEPROF_ENGINE(${engine})\n")
endforeach()

file(CONFIGURE OUTPUT generated/core/engines/engine_list.inc CONTENT "${engine_list}")
list(TRANSFORM engines APPEND _engine)
add_part(engines SOURCES registry.cpp USES documents engine_interface model ${engines})
target_include_directories(engine_interface PUBLIC ${CMAKE_CURRENT_BINARY_DIR}/generated)
