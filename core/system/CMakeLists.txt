add_part(system USES documents OpenSSL::Crypto ${CMAKE_DL_LIBS})
# Boost's SSE version does not compile with GCC when optimisation is off.
set_source_files_properties(uuid.cpp PROPERTIES COMPILE_DEFINITIONS BOOST_UUID_NO_SIMD)
