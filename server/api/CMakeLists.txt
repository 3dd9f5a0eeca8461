add_subdirectory(rules)
add_part(api
  SOURCES
    access.cpp batches.cpp blobs.cpp call.cpp compare.cpp discovery.cpp fallback.cpp history.cpp host_check.cpp
    job_events.cpp jobs.cpp metrics.cpp models.cpp prefer.cpp queue.cpp request_log.cpp responses.cpp
    results.cpp router.cpp target.cpp tokens.cpp upkeep.cpp waiting.cpp
  USES bundle documents import queue report rules store system spdlog::spdlog)
set_target_properties(api PROPERTIES UNITY_BUILD_BATCH_SIZE 0)
