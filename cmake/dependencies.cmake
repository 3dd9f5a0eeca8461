# Third-party libraries. The header-only ones need just an include folder, which lets the
# cross build borrow them from the Linux environment.
find_path(BOOST_HEADERS boost/beast.hpp REQUIRED)
find_path(JSON_HEADERS nlohmann/json.hpp REQUIRED)
find_path(CLI11_HEADERS CLI/CLI.hpp REQUIRED)
find_path(TOML11_HEADERS toml11/parser.hpp REQUIRED)
find_path(ONNXRUNTIME_HEADERS onnxruntime_cxx_api.h REQUIRED
  PATH_SUFFIXES onnxruntime onnxruntime/core/session)
include_directories(SYSTEM ${BOOST_HEADERS} ${JSON_HEADERS} ${CLI11_HEADERS} ${TOML11_HEADERS})

find_package(Threads REQUIRED)
find_package(fmt CONFIG REQUIRED)
find_package(spdlog CONFIG REQUIRED)
find_package(OpenSSL REQUIRED COMPONENTS Crypto SSL)
find_package(CURL REQUIRED)
find_path(SQLITE_HEADERS sqlite3.h REQUIRED)
find_library(SQLITE_LIBRARY sqlite3 REQUIRED)
find_path(LIBPQ_HEADERS libpq-fe.h REQUIRED PATH_SUFFIXES postgresql)
find_package(LibArchive REQUIRED)
find_program(PROTOC protoc REQUIRED)

add_library(protobuf_runtime INTERFACE)
if(CMAKE_CROSSCOMPILING)
  # There is no macOS build of protobuf to link with, so its symbols stay undefined.
  # check_macos_programs.cmake makes sure that no others do.
  target_link_options(protobuf_runtime INTERFACE LINKER:-undefined,dynamic_lookup)
  # The linker cannot guess that an undefined symbol is thread-local, so a stub library declares that one.
  target_link_libraries(protobuf_runtime INTERFACE ${CMAKE_CURRENT_LIST_DIR}/protobuf_thread_local.tbd)
  set(ONNXRUNTIME_LIBRARY libonnxruntime.dylib)
  set(LIBPQ_LIBRARY libpq.5.dylib)
else()
  find_package(Protobuf CONFIG REQUIRED)
  target_link_libraries(protobuf_runtime INTERFACE protobuf::libprotobuf-lite)
  find_library(ONNXRUNTIME_LIBRARY onnxruntime REQUIRED)
  find_library(LIBPQ_LIBRARY pq REQUIRED)
endif()

include(${CMAKE_CURRENT_LIST_DIR}/least_versions.cmake)

# The daemon loads libpq and libcurl only if it needs them. The SDK of macOS has just a stub of the latter.
if(APPLE)
  set(LIBCURL_LIBRARY libcurl.4.dylib)
else()
  find_library(LIBCURL_LIBRARY curl REQUIRED)
endif()
