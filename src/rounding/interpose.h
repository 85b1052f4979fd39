// Standing in for a function of the C library.
#pragma once

#include <dlfcn.h>

#include <atomic>

// Ends the declaration of a function that the program gets when it calls `name`. The function has
// another name in C++, so it need not match the system's headers.
#define REPDIFF_REPLACES(name) __asm__(#name) __attribute__((visibility("default")))

namespace repdiff::rounding {

// The function that was replaced. It is looked up on demand, since other libraries' constructors
// run before this one's.
template <class Function>
class Original {
 public:
  // `library` has the function, but may be out of sight if only a plugin has loaded it.
  constexpr explicit Original(const char* name, const char* library = nullptr)
      : name_(name), library_(library) {}

  Function* get() {
    if (address_ == nullptr) address_ = ::dlsym(RTLD_NEXT, name_);
    if (address_ == nullptr && library_ != nullptr)
      address_ = ::dlsym(::dlopen(library_, RTLD_LAZY), name_);
    return reinterpret_cast<Function*>(address_.load());
  }

 private:
  const char* name_;
  const char* library_;
  std::atomic<void*> address_ = nullptr;
};

}  // namespace repdiff::rounding
