#pragma once

#include <array>
#include <atomic>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>

#include "core/engines/objc/frameworks.hpp"

// These types declare a selector with its signature. The declarations themselves are in selectors.hpp.
namespace aneprof::objc {

struct BlockLiteral;
struct PixelBufferInstance;
using PixelBufferRef = PixelBufferInstance*;
using SurfaceRef = struct SurfaceInstance*;

// Gives a type's Objective-C type encoding on arm64. A type without an encoding cannot be sent.
template <class T>
constexpr std::nullptr_t encoding = nullptr;
template <>
inline constexpr std::string_view encoding<void> = "v";
template <>
inline constexpr std::string_view encoding<bool> = "B";
template <>
inline constexpr std::string_view encoding<double> = "d";
template <>
inline constexpr std::string_view encoding<std::uint32_t> = "I";
template <>
inline constexpr std::string_view encoding<std::int64_t> = "q";
template <>
inline constexpr std::string_view encoding<std::uint64_t> = "Q";
template <>
inline constexpr std::string_view encoding<const char*> = "*";
template <>
inline constexpr std::string_view encoding<void*> = "^v";
template <>
inline constexpr std::string_view encoding<const void*> = "^v";
template <>
inline constexpr std::string_view encoding<PixelBufferRef> = "^{__CVBuffer=}";
template <>
inline constexpr std::string_view encoding<SurfaceRef> = "^{__IOSurface=}";
template <>
inline constexpr std::string_view encoding<Id> = "@";
template <>
inline constexpr std::string_view encoding<Id*> = "^@";
template <>
inline constexpr std::string_view encoding<Selector> = ":";
template <>
inline constexpr std::string_view encoding<BlockLiteral*> = "@?";

// Describes everything about a method except its C++ type.
class Declaration {
 public:
  // `kind` is + or -, and `types` holds the result's encoding and then the arguments'.
  Declaration(const char* class_name, char kind, const char* name,
              std::span<const std::string_view> types) noexcept;
  Declaration(const Declaration&) = delete;
  Declaration& operator=(const Declaration&) = delete;
  ~Declaration() = default;

  const char* class_name() const { return class_name_; }
  char kind() const { return kind_; }
  std::string_view name() const { return name_; }
  std::span<const std::string_view> types() const { return types_; }
  // Returns a name such as "-[MLModel newState]".
  std::string text() const;

  Selector selector() const;
  // Returns whether the caller must release the result, by Cocoa's naming rule.
  bool returns_owned() const;

  // All declarations in the program form one linked list, which the tests check against Apple's declarations.
  static const Declaration* first();
  const Declaration* next() const { return next_; }

 private:
  const char* class_name_;
  char kind_;
  const char* name_;
  std::span<const std::string_view> types_;
  const Declaration* next_;
  mutable std::atomic<Selector> selector_ = nullptr;
};

template <char Kind, class Signature>
class TypedDeclaration;

template <char Kind, class Result, class... Parameters>
class TypedDeclaration<Kind, Result(Parameters...)> : public Declaration {
 public:
  TypedDeclaration(const char* class_name, const char* name) noexcept
      : Declaration(class_name, Kind, name, encodings) {}

 private:
  static constexpr std::array<std::string_view, sizeof...(Parameters) + 1> encodings = {
      encoding<Result>, encoding<Parameters>...};
};

template <class Signature>
using Method = TypedDeclaration<'-', Signature>;
template <class Signature>
using ClassMethod = TypedDeclaration<'+', Signature>;

}  // namespace aneprof::objc
