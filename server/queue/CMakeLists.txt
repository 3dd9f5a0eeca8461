add_part(queue USES documents fleet jobs runtime store system spdlog::spdlog)
