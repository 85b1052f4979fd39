#include "mpi/transport.h"

#include <fmt/format.h>
#include <mpi.h>
#include <unistd.h>

#include <algorithm>
#include <climits>
#include <ctime>
#include <list>
#include <utility>

#include "cli/process.h"

namespace repdiff::mpi {
namespace {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;

[[noreturn]] void abort_job(const std::string& cause) {
  constexpr int kNotCompared = 2;
  write_diagnostic(cause);
  MPI_Abort(MPI_COMM_WORLD, kNotCompared);
  leave(kNotCompared);
}

std::chrono::nanoseconds thread_time() {
  timespec time{};
  ::clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
  return std::chrono::seconds(time.tv_sec) + std::chrono::nanoseconds(time.tv_nsec);
}

// Messages under way. None is waited for, since its other end may be dead.
class Transfers {
 public:
  bool is_sending() const { return !sends_.empty(); }
  bool is_idle() const { return sends_.empty() && receives_.empty(); }

  void send(Message message) {
    if (message.bytes.size() > INT_MAX)
      abort_job("one rank's results take more than 2 GiB; use more ranks, or fewer slices");
    auto& [sent, request] = sends_.emplace_back(std::move(message), MPI_REQUEST_NULL);
    MPI_Isend(sent.bytes.data(), static_cast<int>(sent.bytes.size()), MPI_BYTE,
              static_cast<int>(sent.rank), static_cast<int>(sent.tag), MPI_COMM_WORLD, &request);
  }

  // Returns the messages that have arrived in full, in the order in which they were sent.
  std::vector<Message> advance() {
    sends_.remove_if(is_complete);
    int found = 0;
    MPI_Status status{};
    while (MPI_Iprobe(MPI_ANY_SOURCE, MPI_ANY_TAG, MPI_COMM_WORLD, &found, &status), found != 0) {
      int size = 0;
      MPI_Get_count(&status, MPI_BYTE, &size);
      auto& [message, request] =
          receives_.emplace_back(Message{static_cast<std::size_t>(status.MPI_SOURCE),
                                         static_cast<Tag>(status.MPI_TAG), std::string(size, '\0')},
                                 MPI_REQUEST_NULL);
      MPI_Irecv(message.bytes.data(), size, MPI_BYTE, status.MPI_SOURCE, status.MPI_TAG,
                MPI_COMM_WORLD, &request);
    }
    std::vector<Message> arrived;
    for (; !receives_.empty() && is_complete(receives_.front()); receives_.pop_front())
      arrived.push_back(std::move(receives_.front().first));
    return arrived;
  }

 private:
  using Transfer = std::pair<Message, MPI_Request>;

  static bool is_complete(Transfer& transfer) {
    int complete = 0;
    MPI_Test(&transfer.second, &complete, MPI_STATUS_IGNORE);
    return complete != 0;
  }

  std::list<Transfer> sends_;
  std::list<Transfer> receives_;
};

// Most launchers end a job when a rank dies, but not all do, and none does when a node freezes.
class Heartbeat {
 public:
  Heartbeat(std::size_t rank, std::size_t size, std::chrono::seconds timeout)
      : first_(rank == 0 ? 1 : 0), silent_beats_(rank == 0 ? size : 1), timeout_(timeout) {}

  void heard_from(std::size_t rank) { silent_beats_.at(rank) = 0; }

  // Silence is counted in beats and not by the clock, so that a suspended job can be resumed.
  void beat(Transfers& transfers) {
    if (Clock::now() < next_) return;
    next_ = Clock::now() + 1s;
    for (std::size_t rank = first_; rank < silent_beats_.size(); ++rank) {
      if (++silent_beats_[rank] > timeout_.count()) {
        abort_job(fmt::format("rank {} has been silent for {} s; it has probably died", rank,
                              timeout_.count()));
      }
      transfers.send({rank, Tag::heartbeat});
    }
  }

 private:
  std::size_t first_;
  std::vector<std::int64_t> silent_beats_;
  std::chrono::seconds timeout_;
  Clock::time_point next_ = Clock::now() + 1s;
};

}  // namespace

Transport::Transport(std::chrono::seconds timeout, std::function<void(Message)> deliver)
    : timeout_(timeout), deliver_(std::move(deliver)) {
  int provided = 0;
  MPI_Init_thread(nullptr, nullptr, MPI_THREAD_SERIALIZED, &provided);
  if (provided < MPI_THREAD_SERIALIZED) abort_job("this MPI library does not allow threads");
  int number = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &number);
  rank_ = static_cast<std::size_t>(number);
  MPI_Comm_size(MPI_COMM_WORLD, &number);
  size_ = static_cast<std::size_t>(number);
  thread_ = std::thread([this] { serve(); });
}

Transport::~Transport() {
  {
    const std::lock_guard lock(mutex_);
    closing_ = true;
  }
  wake_.notify_one();
  thread_.join();
  MPI_Finalize();
}

void Transport::send(Message message) {
  const std::lock_guard lock(mutex_);
  traffic_.bytes += message.bytes.size();
  outbox_.push_back(std::move(message));
  wake_.notify_one();
}

void Transport::end_job(const std::string& cause) {
  {
    const std::lock_guard lock(mutex_);
    abort_cause_ = cause;
  }
  wake_.notify_one();
  while (true) ::pause();
}

Traffic Transport::traffic() {
  const std::lock_guard lock(mutex_);
  return traffic_;
}

void Transport::serve() {
  constexpr auto kShortestDelay = 10us;
  constexpr auto kLongestDelay = 1000us;
  Transfers transfers;
  Heartbeat heartbeat(rank_, size_, timeout_);
  std::unique_lock lock(mutex_);
  for (auto delay = kShortestDelay; !closing_ || !outbox_.empty() || transfers.is_sending();) {
    if (!abort_cause_.empty()) abort_job(abort_cause_);
    std::vector<Message> outgoing = std::exchange(outbox_, {});
    lock.unlock();
    for (Message& message : outgoing) transfers.send(std::move(message));
    std::vector<Message> arrived = transfers.advance();
    std::uint64_t bytes = 0;
    for (Message& message : arrived) {
      bytes += message.bytes.size();
      heartbeat.heard_from(message.rank);
      if (message.tag != Tag::heartbeat) deliver_(std::move(message));
    }
    heartbeat.beat(transfers);
    const bool quiet = outgoing.empty() && arrived.empty() && transfers.is_idle();
    delay = quiet ? std::min(delay + delay / 2, kLongestDelay) : kShortestDelay;
    lock.lock();
    traffic_ = {traffic_.bytes + bytes, thread_time()};
    if (outbox_.empty()) wake_.wait_for(lock, delay);
  }
}

}  // namespace repdiff::mpi
