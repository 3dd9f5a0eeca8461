add_part(measure
  SOURCES
    accuracy.cpp apple_host.cpp cooldown.cpp input_plan.cpp input_shapes.cpp inputs.cpp launch.cpp
    machine.cpp machine_${PLATFORM}.cpp timed_loop.cpp trial.cpp
  USES bundle documents engine_interface engines fallback model objc_layer stats system)
