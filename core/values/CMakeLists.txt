add_part(values)
set_source_files_properties(version.cpp PROPERTIES
  COMPILE_DEFINITIONS "ANEPROF_VERSION=\"${PROJECT_VERSION}\";ANEPROF_COMMIT=\"${COMMIT}\"")
