add_embedded_files(fallback_data FOLDER ${CMAKE_CURRENT_SOURCE_DIR} FILES *.json)
add_part(fallback USES documents fallback_data model stats)
