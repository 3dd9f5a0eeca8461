add_part(queue USES diff documents fleet gates jobs runtime store system spdlog::spdlog)
