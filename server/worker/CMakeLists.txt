add_program(aneprof-worker SOURCES main.cpp USES documents measure system)
