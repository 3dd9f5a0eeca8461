add_subdirectory(protobuf)

# The daemon serves and enforces these files, so they are built into it.
add_embedded_files(schema_files FOLDER ${CMAKE_CURRENT_SOURCE_DIR} FILES *.json)
