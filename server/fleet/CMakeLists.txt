add_part(fleet USES documents runtime store spdlog::spdlog)
