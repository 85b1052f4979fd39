// The rounding mode, and whose it is.
//
// A stretch sets only SSE's mode. The C library prints and parses by the x87's, and so does not
// notice. But a stretch's mode can come back after its end: OpenMP runtimes and signal handlers
// save and restore it, new threads inherit it, and gfortran's READ copies it to the x87. So any
// upward or downward mode counts as a stretch's, unless the program is known to ask for one.
#pragma once

#include <cstdint>

namespace repdiff::rounding {

// As both units encode it.
enum class Mode : std::uint8_t { nearest, down, up, toward_zero };

// A thread's control registers, in the processor or in a signal's context.
class Controls {
 public:
  Controls(std::uint32_t& mxcsr, std::uint16_t& x87) : mxcsr_(mxcsr), x87_(x87) {}

  Mode sse() const { return static_cast<Mode>(mxcsr_ >> kSseShift & 3); }
  Mode x87() const { return static_cast<Mode>(x87_ >> kX87Shift & 3); }
  bool has_rounded() const { return (mxcsr_ & kInexact) != 0; }

  void set_sse(Mode mode) {
    mxcsr_ = (mxcsr_ & ~(3U << kSseShift)) | static_cast<unsigned>(mode) << kSseShift;
  }
  // Goes back to nearest, unless the mode is the program's own.
  void end_stretch();

 private:
  static constexpr int kSseShift = 13;
  static constexpr int kX87Shift = 10;
  static constexpr std::uint32_t kInexact = 1 << 5;

  std::uint32_t& mxcsr_;
  std::uint16_t& x87_;
};

// In the calling thread. The first returns what the second needs to undo it.
Mode end_stretch_now();
void resume_stretch_now(Mode mode);

}  // namespace repdiff::rounding
