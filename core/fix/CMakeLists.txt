add_embedded_files(rewriter_files FOLDER ${CMAKE_CURRENT_SOURCE_DIR} FILES *.py)
add_part(fix USES documents engine_interface gates measure protocol python_tools rewriter_files system)
