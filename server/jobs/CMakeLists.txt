add_part(jobs USES bundle doctor documents engine_hosts fleet launch models runtime schema stats store system spdlog::spdlog)
