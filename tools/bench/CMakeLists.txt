add_program(bare-loop SOURCES bare_loop.cpp USES ${ONNXRUNTIME_LIBRARY})
target_include_directories(bare-loop SYSTEM PRIVATE ${ONNXRUNTIME_HEADERS})
add_program(simulated-fleet SOURCES simulated_fleet.cpp USES documents store system)
