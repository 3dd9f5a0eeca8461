#pragma once

#include <clocale>

#if __has_include(<xlocale.h>)
#include <xlocale.h>
#endif

namespace aneprof {

// Makes UTF-8 this thread's character set for as long as the object lives.
class Utf8Locale {
 public:
  Utf8Locale();
  Utf8Locale(const Utf8Locale&) = delete;
  Utf8Locale& operator=(const Utf8Locale&) = delete;
  ~Utf8Locale();

 private:
  locale_t own_;
  locale_t earlier_;
};

}  // namespace aneprof
