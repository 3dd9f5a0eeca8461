find_package(doctest CONFIG REQUIRED)
add_program(unit-tests
  SOURCES
    bundle_test.cpp coreml_rules_test.cpp doctor_test.cpp documents_test.cpp file_checks_test.cpp
    fleet_test.cpp leases_test.cpp main.cpp report_test.cpp stats_test.cpp store_test.cpp text_forms_test.cpp
    timed_loop_test.cpp
  USES bundle coreml_rules doctor documents measure model report stats store system doctest::doctest)
# With clang, doctest names its cases by line, so two files cannot share a unit.
set_target_properties(unit-tests PROPERTIES UNITY_BUILD OFF)
add_program(list-selectors SOURCES list_selectors.cpp USES objc_layer)
add_program(list-lowered-ops SOURCES list_lowered_ops.cpp USES lowering)
add_program(place-steps SOURCES place_steps.cpp USES fallback)
add_program(judge-values SOURCES judge_values.cpp USES stats)
add_custom_target(test-programs DEPENDS judge-values list-lowered-ops list-selectors place-steps unit-tests)
