add_part(runtime USES documents system)
