add_part(launch USES documents runtime system)
