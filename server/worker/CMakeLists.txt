add_program(aneprof-worker USES documents measure protocol system)
