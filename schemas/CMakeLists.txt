add_subdirectory(protobuf)

# The daemon serves and enforces these files, so they are built into it.
file(GLOB documents CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.json)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${documents})
set(SCHEMA_FILES "")
foreach(document IN LISTS documents)
  file(READ ${document} text)
  string(APPEND SCHEMA_FILES "{\"${document}\", R\"json(${text})json\"},\n")
endforeach()
configure_file(schema_files.cpp.in schema_files.cpp @ONLY)
add_part(schema_files SOURCES ${CMAKE_CURRENT_BINARY_DIR}/schema_files.cpp)
