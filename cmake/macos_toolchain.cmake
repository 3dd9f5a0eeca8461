# Cross-compiles for arm64 macOS on Linux. `./dev cross` installs the two prefixes:
#   LLVM_PREFIX   clang, lld and the LLVM tools
#   MACOS_PREFIX  macOS builds of the libraries, a system root, and headers borrowed from the Linux build
set(CMAKE_SYSTEM_NAME Darwin)
set(CMAKE_SYSTEM_VERSION 23)
set(CMAKE_SYSTEM_PROCESSOR arm64)
set(CMAKE_TRY_COMPILE_PLATFORM_VARIABLES LLVM_PREFIX MACOS_PREFIX)

set(CMAKE_CXX_COMPILER ${LLVM_PREFIX}/bin/clang++)
set(CMAKE_CXX_COMPILER_TARGET arm64-apple-macos14.0)
set(CMAKE_AR ${LLVM_PREFIX}/bin/llvm-ar CACHE FILEPATH "")
set(CMAKE_RANLIB ${LLVM_PREFIX}/bin/llvm-ranlib CACHE FILEPATH "")
set(CMAKE_INSTALL_NAME_TOOL ${LLVM_PREFIX}/bin/llvm-install-name-tool CACHE FILEPATH "")
set(CMAKE_OSX_SYSROOT ${MACOS_PREFIX}/sysroot CACHE PATH "")

# conda-forge's default configuration would add the Linux include and library folders.
set(CMAKE_CXX_FLAGS_INIT "--no-default-config -nostdinc++ -isystem ${MACOS_PREFIX}/include/c++/v1")
set(CMAKE_EXE_LINKER_FLAGS_INIT "-fuse-ld=lld -L${MACOS_PREFIX}/lib")

set(CMAKE_FIND_ROOT_PATH ${MACOS_PREFIX} ${MACOS_PREFIX}/borrowed)
set(CMAKE_PREFIX_PATH ${CMAKE_FIND_ROOT_PATH})
set(CMAKE_FIND_ROOT_PATH_MODE_PROGRAM NEVER)
set(CMAKE_FIND_ROOT_PATH_MODE_INCLUDE ONLY)
set(CMAKE_FIND_ROOT_PATH_MODE_LIBRARY ONLY)
set(CMAKE_FIND_ROOT_PATH_MODE_PACKAGE ONLY)
# pkg-config would answer with the Linux libraries.
set(CMAKE_DISABLE_FIND_PACKAGE_PkgConfig ON)
