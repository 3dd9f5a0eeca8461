add_embedded_files(coreai_runner_files FOLDER ${CMAKE_CURRENT_SOURCE_DIR} FILES *.py)
add_part(coreai_engine USES bundle coreai_runner_files documents model protocol python_tools system)
