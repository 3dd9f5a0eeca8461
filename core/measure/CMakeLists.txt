add_part(measure
  SOURCES input_plan.cpp inputs.cpp launch.cpp machine.cpp machine_${PLATFORM}.cpp timed_loop.cpp
  USES documents engines model stats system)
