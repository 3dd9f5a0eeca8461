add_program(aneprof-worker USES documents engine_interface fix measure protocol system)
