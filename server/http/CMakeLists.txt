add_part(http SOURCES client_connection.cpp server.cpp USES documents system spdlog::spdlog)
