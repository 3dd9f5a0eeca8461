add_embedded_files(tool_requirements FOLDER ${CMAKE_CURRENT_SOURCE_DIR}/requirements FILES *.txt)
add_part(python_tools USES documents system tool_requirements)
