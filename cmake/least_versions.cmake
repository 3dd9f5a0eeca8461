# Refuses a compiler or a library that is too old, which would otherwise show as pages of compile errors.
# The libraries' versions are those of environments/build.yml.

# require_version(NAME FORMULA LEAST FOUND); a version that could not be read is given the benefit of the doubt.
function(require_version name formula least found)
  if(found STREQUAL "")
    message(WARNING "The version of ${name} could not be read. aneprof needs ${least} or later.")
  elseif(found VERSION_LESS least)
    message(SEND_ERROR
      "aneprof needs ${name} ${least} or later, and found ${found}. On a Mac, run `brew upgrade ${formula}`.")
  endif()
endfunction()

# read_version(FILES header... MACROS name...) sets `version` to the macros' values, joined by dots.
function(read_version)
  cmake_parse_arguments(READ "" "" "FILES;MACROS" ${ARGN})
  set(parts "")
  foreach(name IN LISTS READ_MACROS)
    foreach(header IN LISTS READ_FILES)
      if(EXISTS ${header})
        file(STRINGS ${header} lines REGEX "^#define ${name} ")
        if(lines MATCHES "^#define ${name} +\"?([0-9._]+)")
          string(REPLACE _ . part ${CMAKE_MATCH_1})
          list(APPEND parts ${part})
          break()
        endif()
      endif()
    endforeach()
  endforeach()
  list(JOIN parts . joined)
  set(version "${joined}" PARENT_SCOPE)
endfunction()

if(CMAKE_CXX_COMPILER_ID STREQUAL AppleClang AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 16)
  message(SEND_ERROR "aneprof needs Xcode 16 or later, or its Command Line Tools, and found Apple clang "
    "${CMAKE_CXX_COMPILER_VERSION}. Update them in System Settings, under Software Update.")
endif()

read_version(FILES ${BOOST_HEADERS}/boost/version.hpp MACROS BOOST_LIB_VERSION)
require_version(Boost boost 1.88 "${version}")
read_version(FILES ${JSON_HEADERS}/nlohmann/detail/abi_macros.hpp ${JSON_HEADERS}/nlohmann/json.hpp
  MACROS NLOHMANN_JSON_VERSION_MAJOR NLOHMANN_JSON_VERSION_MINOR)
require_version(nlohmann-json nlohmann-json 3.12 "${version}")
read_version(FILES ${CLI11_HEADERS}/CLI/Version.hpp ${CLI11_HEADERS}/CLI/CLI.hpp MACROS CLI11_VERSION)
require_version(CLI11 cli11 2.5 "${version}")
read_version(FILES ${TOML11_HEADERS}/toml11/version.hpp MACROS TOML11_VERSION_MAJOR TOML11_VERSION_MINOR)
require_version(toml11 toml11 4.4 "${version}")
read_version(FILES ${SQLITE_HEADERS}/sqlite3.h MACROS SQLITE_VERSION)
require_version(SQLite sqlite 3.51.3 "${version}")
# The API's version is the second number of the release's.
read_version(FILES ${ONNXRUNTIME_HEADERS}/onnxruntime_c_api.h MACROS ORT_API_VERSION)
list(TRANSFORM version PREPEND 1.)
require_version("ONNX Runtime" onnxruntime 1.24 "${version}")

require_version(spdlog spdlog 1.15 "${spdlog_VERSION}")
require_version(OpenSSL openssl@3 3 "${OPENSSL_VERSION}")
require_version(libarchive libarchive 3.8 "${LibArchive_VERSION}")
if(NOT CMAKE_CROSSCOMPILING)
  # conda-forge numbers this release 6.30.
  require_version(protobuf protobuf 30 "${Protobuf_VERSION}")
endif()
