add_part(rules SOURCES request_rules.cpp served_schemas.cpp USES documents schema schema_files)
