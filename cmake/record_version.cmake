# cmake -DPROGRAM=... -DFILE=... -P record_version.cmake
# Writes the file only if the program's version has changed, so that nothing is rebuilt without need.
cmake_minimum_required(VERSION 3.28)
execute_process(COMMAND ${PROGRAM} --version OUTPUT_VARIABLE version COMMAND_ERROR_IS_FATAL ANY)
file(CONFIGURE OUTPUT ${FILE} CONTENT "@version@" @ONLY)
