add_part(bundle USES documents system)
