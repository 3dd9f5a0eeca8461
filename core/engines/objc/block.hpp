#pragma once

#include <condition_variable>
#include <exception>
#include <functional>
#include <mutex>
#include <string>
#include <utility>

#include "core/engines/objc/method.hpp"

namespace aneprof::objc {

// These two structs follow Clang's block ABI, for a block that captures one pointer.
struct BlockDescriptor {
  unsigned long reserved = 0;
  unsigned long size = 0;
  const char* signature = nullptr;
};

struct BlockLiteral {
  void* isa = nullptr;
  int flags = 0;
  int reserved = 0;
  Implementation invoke = nullptr;
  const BlockDescriptor* descriptor = nullptr;
  void* owner = nullptr;
};

// Makes a stack block. `descriptor` must be static, because copies of the block may go on reading it.
BlockLiteral make_block(Implementation invoke, const BlockDescriptor& descriptor, void* owner);

// Wraps a block that is called exactly once, on any thread. Its arguments are valid only while `body` runs.
template <class... Arguments>
class Handler {
 public:
  explicit Handler(std::function<void(Arguments...)> body)
      : body_(std::move(body)),
        literal_(make_block(reinterpret_cast<Implementation>(&invoke), descriptor(), this)) {}
  Handler(const Handler&) = delete;
  Handler& operator=(const Handler&) = delete;
  ~Handler() = default;

  BlockLiteral* block() { return &literal_; }

  // Returns once `body` has run, and throws what it threw.
  void wait() {
    std::unique_lock lock(mutex_);
    called_.wait(lock, [this] { return was_called_; });
    if (fault_) std::rethrow_exception(fault_);
  }

 private:
  static const BlockDescriptor& descriptor() {
    static const std::string signature = (std::string("v@?") + ... + std::string(encoding<Arguments>));
    static const BlockDescriptor shared{.size = sizeof(BlockLiteral), .signature = signature.c_str()};
    return shared;
  }

  // Saves any exception for wait(), because an exception must not unwind through the framework.
  static void invoke(BlockLiteral* literal, Arguments... arguments) {
    auto& self = *static_cast<Handler*>(literal->owner);
    const std::scoped_lock lock(self.mutex_);
    try {
      self.body_(arguments...);
    } catch (...) {
      self.fault_ = std::current_exception();
    }
    self.was_called_ = true;
    self.called_.notify_one();
  }

  std::function<void(Arguments...)> body_;
  BlockLiteral literal_;
  std::mutex mutex_;
  std::condition_variable called_;
  bool was_called_ = false;
  std::exception_ptr fault_;
};

}  // namespace aneprof::objc
