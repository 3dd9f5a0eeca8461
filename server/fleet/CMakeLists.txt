add_part(fleet USES documents launch python_tools runtime store traits spdlog::spdlog)
