set(dashboard ${PROJECT_SOURCE_DIR}/clients/web/dist)
if(NOT EXISTS ${dashboard}/index.html)
  message(FATAL_ERROR "The dashboard is not built. Use ./dev build, or run `npm ci && npm run build` in clients/web.")
endif()
add_embedded_files(dashboard_files FOLDER ${dashboard} FILES *)
add_embedded_files(agent_guide FOLDER ${CMAKE_CURRENT_SOURCE_DIR} FILES llms.txt)

add_subdirectory(rules)
add_part(api
  SOURCES
    access.cpp batches.cpp blobs.cpp call.cpp compare.cpp dashboard.cpp discovery.cpp fallback.cpp history.cpp
    host_check.cpp job_events.cpp jobs.cpp long_responses.cpp machines.cpp metrics.cpp models.cpp prefer.cpp
    queue.cpp request_log.cpp responses.cpp results.cpp router.cpp target.cpp tokens.cpp upkeep.cpp
    waiting.cpp
  USES agent_guide bundle dashboard_files documents import queue report rules store system spdlog::spdlog)
set_target_properties(api PROPERTIES UNITY_BUILD_BATCH_SIZE 0)
