#pragma once

#include <string_view>

#include "core/system/sha256.hpp"

namespace aneprof {

// Adds a Core ML specification to the hash without what differs between two conversions of one network: its
// metadata, the converter's build notes, the order of protobuf's maps, and the names of inner values. Every
// other field is hashed, including unknown fields.
void hash_specification(std::string_view specification, Sha256& hash);

}  // namespace aneprof
