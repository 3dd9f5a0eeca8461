add_part(documents
  SOURCES
    assignment.cpp batch.cpp chip.cpp csv_cell.cpp digest.cpp engine_options.cpp error.cpp fallback.cpp
    fleet.cpp gate.cpp job_gates.cpp json_pieces.cpp json_reading.cpp json_text.cpp json_writing.cpp
    result_detail.cpp series_points.cpp suggestion.cpp timestamp.cpp version.cpp)
set_source_files_properties(version.cpp PROPERTIES
  COMPILE_DEFINITIONS "ANEPROF_VERSION=\"${PROJECT_VERSION}\";ANEPROF_COMMIT=\"${COMMIT}\"")
