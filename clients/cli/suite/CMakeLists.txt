# Apart from the other files, since the TOML library is slow to compile.
add_part(suite_file SOURCES suite_file.cpp USES documents schema system)
