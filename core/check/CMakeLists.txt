add_embedded_files(check_data FOLDER ${CMAKE_CURRENT_SOURCE_DIR} FILES *.json *.py)
add_part(check USES check_data documents model)
