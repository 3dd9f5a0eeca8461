add_part(engine_hosts USES documents models system spdlog::spdlog)
