add_embedded_files(fallback_data FOLDER ${CMAKE_CURRENT_SOURCE_DIR} FILES *.json)
add_part(fallback USES check documents fallback_data model stats)
