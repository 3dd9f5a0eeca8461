add_part(rules
  SOURCES request_rules.cpp schema_library.cpp served_schemas.cpp strict_json.cpp validator.cpp
  USES documents schema_files)
