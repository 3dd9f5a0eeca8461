add_part(jobs USES bundle diff doctor documents engine_hosts fleet gates launch models runtime schema stats store system spdlog::spdlog)
