add_program(aneprofd
  SOURCES config_file.cpp daemon.cpp main.cpp settings.cpp
  USES api documents http queue rules store system spdlog::spdlog)
