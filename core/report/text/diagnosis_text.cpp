#include "core/report/text/diagnosis_text.hpp"

#include <algorithm>

#include "core/report/parts/table.hpp"

namespace aneprof {

std::string diagnosis_text(const Diagnosis& diagnosis) {
  Table table(std::vector(3, Align::left));
  for (const Check& check : diagnosis.checks) {
    std::string subject = check.name;
    std::ranges::replace(subject, '_', ' ');
    table.add({name_of(check.status), subject, check.finding});
    if (check.advice) table.add({"", "", *check.advice});
  }
  return table.text("  ");
}

}  // namespace aneprof
