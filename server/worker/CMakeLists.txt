add_program(aneprof-worker USES documents measure system)
