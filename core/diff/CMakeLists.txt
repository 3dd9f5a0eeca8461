add_part(diff USES documents)
