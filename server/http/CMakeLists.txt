add_part(http USES documents system OpenSSL::SSL spdlog::spdlog)
