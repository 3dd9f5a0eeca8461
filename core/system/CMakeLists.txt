add_part(system
  SOURCES child_process.cpp descriptor.cpp files.cpp mapped_file.cpp platform_${PLATFORM}.cpp sha256.cpp uuid.cpp
  USES documents OpenSSL::Crypto)
