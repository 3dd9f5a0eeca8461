add_part(http
  SOURCES
    client_connection.cpp listen_address.cpp request_reader.cpp server.cpp tls.cpp transport.cpp
    work_pools.cpp
  USES documents system OpenSSL::SSL spdlog::spdlog)
