// A Communicator over the ranks of an MPI job, with rank 0 as the root.
#pragma once

#include <condition_variable>
#include <deque>
#include <map>
#include <mutex>

#include "execute/communicator.h"
#include "mpi/transport.h"

namespace repdiff::mpi {

class Ranks final : public Communicator {
 public:
  explicit Ranks(std::chrono::seconds timeout);

  std::size_t size() const override { return transport_.size(); }
  bool is_root() const override { return transport_.rank() == 0; }
  void hand_out(std::uint64_t tasks, const std::function<void(std::uint64_t)>& run) override;
  Payload exchange(Payload own, const std::function<void(std::size_t rank, Payload&)>& take,
                   const std::function<Payload()>& answer) override;
  void finish(const std::string& failure) override;
  std::string profile() override;

  Traffic traffic() { return transport_.traffic(); }

 private:
  void deliver(Message message);
  std::string receive_from(std::size_t rank);
  std::uint64_t next_task(std::uint64_t step);

  // How many calls this rank has made, and a checksum of them, which must be the same in all.
  std::uint64_t step_ = 0;
  std::uint64_t history_ = 0;
  std::uint64_t tasks_ = 0;

  std::mutex mutex_;
  std::condition_variable arrived_;
  std::map<std::size_t, std::deque<std::string>> inboxes_;
  // By step, since another rank may ask before the root has got that far.
  std::map<std::uint64_t, std::uint64_t> next_tasks_;
  // Declared last, since its thread uses the other members.
  Transport transport_;
};

}  // namespace repdiff::mpi
