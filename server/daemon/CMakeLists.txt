add_program(aneprofd
  SOURCES config_file.cpp daemon.cpp main.cpp settings.cpp storage.cpp
  USES api documents http queue report rules store system spdlog::spdlog)
