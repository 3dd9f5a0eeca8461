add_part(upkeep USES documents runtime store system spdlog::spdlog)
