add_part(schema SOURCES schema_library.cpp strict_json.cpp validator.cpp USES documents schema_files)
