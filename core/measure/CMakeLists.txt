add_part(measure
  SOURCES
    apple_host.cpp input_plan.cpp inputs.cpp launch.cpp machine.cpp machine_${PLATFORM}.cpp timed_loop.cpp
  USES documents engines model objc_layer stats system)
