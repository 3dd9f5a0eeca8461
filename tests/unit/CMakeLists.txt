find_package(doctest CONFIG REQUIRED)
file(GLOB_RECURSE tests CONFIGURE_DEPENDS *_test.cpp)
add_program(unit-tests SOURCES main.cpp jobs/scripted_launcher.cpp jobs/test_lab.cpp ${tests}
  USES bundle coreml_rules diff doctor documents gates graph_diff measure model queue report rules schema stats store system
    doctest::doctest spdlog::spdlog)
# With clang, doctest names its cases by line, so two files cannot share a unit.
set_target_properties(unit-tests PROPERTIES UNITY_BUILD OFF)

add_program(list-selectors SOURCES programs/list_selectors.cpp USES objc_layer)
add_program(list-lowered-ops SOURCES programs/list_lowered_ops.cpp USES lowering)
add_program(list-tables SOURCES programs/list_tables.cpp USES api bundle documents gates)
add_program(place-steps SOURCES programs/place_steps.cpp USES fallback)
add_program(judge-values SOURCES programs/judge_values.cpp USES stats)
add_library(core-ml-provider MODULE programs/core_ml_provider.cpp)
target_include_directories(core-ml-provider SYSTEM PRIVATE ${ONNXRUNTIME_HEADERS} ${JSON_HEADERS})
target_compile_definitions(core-ml-provider PRIVATE ONNXRUNTIME_LIBRARY="${ONNXRUNTIME_LIBRARY}")
target_link_libraries(core-ml-provider PRIVATE ${CMAKE_DL_LIBS})
set_target_properties(core-ml-provider PROPERTIES
  CXX_VISIBILITY_PRESET default LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
add_custom_target(test-programs
  DEPENDS core-ml-provider judge-values list-lowered-ops list-selectors list-tables place-steps unit-tests)
