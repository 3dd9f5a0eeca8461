add_part(system
  SOURCES
    allowance.cpp child_process.cpp descriptor.cpp exclusive_use.cpp files.cpp mapped_file.cpp
    packaged_file.cpp platform_${PLATFORM}.cpp sha256.cpp shared_library.cpp socket_owner_${PLATFORM}.cpp
    spool.cpp tree_stamp.cpp utf8_locale.cpp uuid.cpp
  USES documents OpenSSL::Crypto ${CMAKE_DL_LIBS})
# Boost's SSE version does not compile with GCC when optimisation is off.
set_source_files_properties(uuid.cpp PROPERTIES COMPILE_DEFINITIONS BOOST_UUID_NO_SIMD)
