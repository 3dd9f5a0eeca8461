find_package(doctest CONFIG REQUIRED)
add_program(unit-tests
  SOURCES
    bundle_test.cpp documents_test.cpp job_writer_test.cpp main.cpp report_test.cpp stats_test.cpp
    timed_loop_test.cpp
  USES bundle documents measure report stats store system doctest::doctest)
