add_part(jobs USES bundle diff doctor documents engine_hosts fleet gates launch models python_tools runtime schema stats store system spdlog::spdlog)
