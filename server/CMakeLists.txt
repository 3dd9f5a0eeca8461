add_subdirectory(store)
add_subdirectory(queue)
add_subdirectory(worker)
