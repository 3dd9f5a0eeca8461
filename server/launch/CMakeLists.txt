add_part(launch USES documents protocol runtime system)
