add_program(aneprofd
  SOURCES daemon.cpp main.cpp settings.cpp
  USES api documents http queue rules store system spdlog::spdlog)
