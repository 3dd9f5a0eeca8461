add_part(documents USES json text values)
