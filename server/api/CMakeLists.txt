set(dashboard ${PROJECT_SOURCE_DIR}/clients/web/dist)
if(NOT EXISTS ${dashboard}/index.html)
  message(FATAL_ERROR "The dashboard is not built. Use ./dev build, or run `npm ci && npm run build` in clients/web.")
endif()
add_embedded_files(dashboard_files FOLDER ${dashboard} FILES *)
add_embedded_files(agent_guide FOLDER ${CMAKE_CURRENT_SOURCE_DIR} FILES llms.txt)

add_subdirectory(rules)
file(GLOB sources CONFIGURE_DEPENDS *.cpp requests/*.cpp routes/*.cpp)
add_part(api SOURCES ${sources}
  USES agent_guide bundle dashboard_files documents import queue report rules store system upkeep spdlog::spdlog)
set_target_properties(api PROPERTIES UNITY_BUILD_BATCH_SIZE 0)
