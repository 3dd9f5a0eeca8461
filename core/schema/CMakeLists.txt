add_part(schema USES documents schema_files)
