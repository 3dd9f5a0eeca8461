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
add_custom_target(test-programs
  DEPENDS judge-values list-lowered-ops list-selectors list-tables place-steps unit-tests)
