add_part(queue USES diff documents fleet gates jobs launch runtime store system spdlog::spdlog)
