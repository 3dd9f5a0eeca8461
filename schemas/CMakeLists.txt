add_subdirectory(protobuf)
