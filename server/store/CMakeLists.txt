add_part(store USES diff documents gates stats system traits OpenSSL::Crypto spdlog::spdlog ${SQLITE_LIBRARY})
target_include_directories(store SYSTEM PRIVATE ${CURL_INCLUDE_DIRS} ${LIBPQ_HEADERS} ${SQLITE_HEADERS})
target_compile_definitions(store PRIVATE LIBCURL_LIBRARY="${LIBCURL_LIBRARY}" LIBPQ_LIBRARY="${LIBPQ_LIBRARY}")
set_target_properties(store PROPERTIES UNITY_BUILD_BATCH_SIZE 21)
