// Messages between rank 0 and the others. One thread makes all the MPI calls, and sleeps between
// them: MPI's own waiting would spin on a core that has files to compare.
#pragma once

#include <chrono>
#include <condition_variable>
#include <cstdint>
#include <functional>
#include <mutex>
#include <string>
#include <thread>
#include <vector>

namespace repdiff::mpi {

enum class Tag : std::uint8_t { heartbeat, ask, task, payload };

struct Message {
  // The sender of one that came in, or the receiver of one to go out.
  std::size_t rank = 0;
  Tag tag = Tag::heartbeat;
  std::string bytes{};
};

// What a rank's transport thread has used. Heartbeats add no bytes.
struct Traffic {
  std::uint64_t bytes = 0;
  std::chrono::nanoseconds processor_time{0};
};

class Transport {
 public:
  // Starts MPI. `deliver` gets each message that comes in, on the transport's own thread. A rank
  // that is silent for `timeout` ends the job.
  Transport(std::chrono::seconds timeout, std::function<void(Message)> deliver);
  // Sends what is left, and ends MPI.
  ~Transport();
  Transport(const Transport&) = delete;
  Transport& operator=(const Transport&) = delete;

  std::size_t rank() const { return rank_; }
  std::size_t size() const { return size_; }

  void send(Message message);

  // Says why, and ends every rank with status 2.
  [[noreturn]] void end_job(const std::string& cause);

  Traffic traffic();

 private:
  void serve();

  std::chrono::seconds timeout_;
  std::size_t rank_ = 0;
  std::size_t size_ = 1;
  std::function<void(Message)> deliver_;
  std::mutex mutex_;
  std::condition_variable wake_;
  std::vector<Message> outbox_;
  std::string abort_cause_;
  bool closing_ = false;
  Traffic traffic_;
  std::thread thread_;
};

}  // namespace repdiff::mpi
