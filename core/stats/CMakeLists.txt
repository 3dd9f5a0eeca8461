add_part(stats USES documents)
