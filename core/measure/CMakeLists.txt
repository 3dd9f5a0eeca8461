add_part(measure
  SOURCES
    accuracy.cpp apple_host.cpp input_plan.cpp input_shapes.cpp inputs.cpp launch.cpp machine.cpp
    timed_loop.cpp
    machine_${PLATFORM}.cpp
  USES documents engines fallback model objc_layer stats system)
