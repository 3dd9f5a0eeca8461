add_part(store
  SOURCES
    attempts.cpp blob_store.cpp data_directory.cpp database.cpp dialect.cpp file_checks.cpp history_store.cpp
    idempotency.cpp imported_results.cpp job_endings.cpp job_events.cpp job_reader.cpp job_writer.cpp
    known_points.cpp lab_copy.cpp large_columns.cpp leases.cpp local_blobs.cpp machine_store.cpp
    migrations.cpp model_store.cpp outages.cpp owner_store.cpp queue_order.cpp record_store.cpp
    retention_store.cpp routing.cpp selection.cpp table_copy.cpp token_store.cpp postgres/connection_pool.cpp
    postgres/notifications.cpp postgres/postgres_address.cpp postgres/postgres_connection.cpp
    postgres/postgres_database.cpp postgres/postgres_values.cpp postgres/schema.cpp shared_files/bucket.cpp
    shared_files/file_cache.cpp shared_files/postgres_chunks.cpp shared_files/shared_blobs.cpp
    sqlite/sqlite_connection.cpp sqlite/sqlite_database.cpp
  USES documents stats system OpenSSL::Crypto spdlog::spdlog ${SQLITE_LIBRARY})
target_include_directories(store SYSTEM PRIVATE ${CURL_INCLUDE_DIRS} ${LIBPQ_HEADERS} ${SQLITE_HEADERS})
target_compile_definitions(store PRIVATE LIBCURL_LIBRARY="${LIBCURL_LIBRARY}" LIBPQ_LIBRARY="${LIBPQ_LIBRARY}")
set_target_properties(store PROPERTIES UNITY_BUILD_BATCH_SIZE 21)
