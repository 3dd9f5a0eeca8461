add_program(aneprofd USES api documents http queue report rules store system spdlog::spdlog)
