add_part(documents
  SOURCES digest.cpp error.cpp json_text.cpp result_detail.cpp suggestion.cpp timestamp.cpp version.cpp)
set_source_files_properties(version.cpp PROPERTIES COMPILE_DEFINITIONS ANEPROF_VERSION="${PROJECT_VERSION}")
