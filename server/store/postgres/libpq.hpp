#pragma once

#include <libpq-fe.h>

#include "core/system/shared_library.hpp"

namespace aneprof {

// libpq is loaded on demand. If linked, it and its Kerberos and LDAP would cost every SQLite daemon memory.
struct Libpq {
  SharedLibrary library{LIBPQ_LIBRARY};

  // NOLINTBEGIN(readability-identifier-naming): the names are libpq's.
  ANEPROF_LOADED(PQclear);
  ANEPROF_LOADED(PQconnectdbParams);
  ANEPROF_LOADED(PQconninfoFree);
  ANEPROF_LOADED(PQconninfoParse);
  ANEPROF_LOADED(PQconsumeInput);
  ANEPROF_LOADED(PQbackendPID);
  ANEPROF_LOADED(PQenterPipelineMode);
  ANEPROF_LOADED(PQerrorMessage);
  ANEPROF_LOADED(PQexitPipelineMode);
  ANEPROF_LOADED(PQfinish);
  ANEPROF_LOADED(PQflush);
  ANEPROF_LOADED(PQfname);
  ANEPROF_LOADED(PQfreemem);
  ANEPROF_LOADED(PQftype);
  ANEPROF_LOADED(PQgetResult);
  ANEPROF_LOADED(PQgetisnull);
  ANEPROF_LOADED(PQgetlength);
  ANEPROF_LOADED(PQgetvalue);
  ANEPROF_LOADED(PQisBusy);
  ANEPROF_LOADED(PQnfields);
  ANEPROF_LOADED(PQnotifies);
  ANEPROF_LOADED(PQntuples);
  ANEPROF_LOADED(PQpipelineSync);
  ANEPROF_LOADED(PQresultErrorField);
  ANEPROF_LOADED(PQresultStatus);
  ANEPROF_LOADED(PQsendPrepare);
  ANEPROF_LOADED(PQsendQuery);
  ANEPROF_LOADED(PQsendQueryParams);
  ANEPROF_LOADED(PQsendQueryPrepared);
  ANEPROF_LOADED(PQsetNoticeProcessor);
  ANEPROF_LOADED(PQsetnonblocking);
  ANEPROF_LOADED(PQsocket);
  ANEPROF_LOADED(PQstatus);
  // NOLINTEND(readability-identifier-naming)
};

inline const Libpq& libpq() {
  static const Libpq loaded;
  return loaded;
}

}  // namespace aneprof
