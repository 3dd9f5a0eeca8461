add_part(traits USES documents)
