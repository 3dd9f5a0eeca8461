#include "core/system/utf8_locale.hpp"

#include "core/system/platform.hpp"

namespace aneprof {

Utf8Locale::Utf8Locale()
    : own_(::newlocale(LC_CTYPE_MASK, utf8_locale_name(), nullptr)), earlier_(::uselocale(own_)) {}

Utf8Locale::~Utf8Locale() {
  ::uselocale(earlier_);
  if (own_ != nullptr) ::freelocale(own_);
}

}  // namespace aneprof
