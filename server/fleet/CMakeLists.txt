add_part(fleet USES documents runtime store traits spdlog::spdlog)
