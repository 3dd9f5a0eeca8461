add_part(json USES values)
