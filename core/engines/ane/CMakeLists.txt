add_part(ane_engine
  SOURCES
    ane_engine.cpp compile_cache.cpp compiled_program.cpp kernel.cpp loaded_kernels.cpp program_files.cpp
    surface.cpp
  USES documents fallback model objc_layer stats system)
