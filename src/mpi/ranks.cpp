#include "mpi/ranks.h"

#include <fmt/format.h>

#include "model/text.h"
#include "mpi/wire.h"

namespace repdiff::mpi {
namespace {

// Stands for the history of a rank that has finished, or given up.
constexpr std::uint64_t kFinished = 0;

std::uint64_t extended(std::uint64_t history, std::uint64_t event) {
  return (history + event) * 0x9e3779b97f4a7c15U | 1U;
}

}  // namespace

Ranks::Ranks(std::chrono::seconds timeout)
    : transport_(timeout, [this](Message message) { deliver(std::move(message)); }) {}

void Ranks::deliver(Message message) {
  if (message.tag == Tag::ask)
    return transport_.send(
        {message.rank, Tag::task, std::to_string(next_task(std::stoull(message.bytes)))});
  const std::lock_guard lock(mutex_);
  inboxes_[message.rank].push_back(std::move(message.bytes));
  arrived_.notify_one();
}

std::string Ranks::receive_from(std::size_t rank) {
  std::unique_lock lock(mutex_);
  std::deque<std::string>& inbox = inboxes_[rank];
  arrived_.wait(lock, [&] { return !inbox.empty(); });
  std::string bytes = std::move(inbox.front());
  inbox.pop_front();
  return bytes;
}

std::uint64_t Ranks::next_task(std::uint64_t step) {
  if (!is_root()) {
    transport_.send({0, Tag::ask, std::to_string(step)});
    return std::stoull(receive_from(0));
  }
  const std::lock_guard lock(mutex_);
  return next_tasks_[step]++;
}

void Ranks::hand_out(std::uint64_t tasks, const std::function<void(std::uint64_t)>& run) {
  ++step_;
  history_ = extended(history_, tasks);
  tasks_ += tasks;
  try {
    for (std::uint64_t task = next_task(step_); task < tasks; task = next_task(step_)) run(task);
  } catch (const std::exception& error) {
    transport_.end_job(fmt::format("rank {} failed: {}", transport_.rank(), error.what()));
  }
}

Payload Ranks::exchange(Payload own, const std::function<void(std::size_t rank, Payload&)>& take,
                        const std::function<Payload()>& answer) {
  ++step_;
  history_ = extended(history_, own.index());
  try {
    if (!is_root()) {
      transport_.send({0, Tag::payload, to_bytes({history_, std::move(own)})});
      return from_bytes(receive_from(0)).payload;
    }
    for (std::size_t rank = 1; rank < size(); ++rank) {
      Packet packet = from_bytes(receive_from(rank));
      if (packet.history == kFinished)
        transport_.end_job(
            fmt::format("rank {} gave up: {}", rank, std::get<std::string>(packet.payload)));
      if (packet.history != history_)
        transport_.end_job(
            fmt::format("rank {} is out of step; does it see the same files?", rank));
      take(rank, packet.payload);
    }
    Packet reply{history_, answer()};
    const std::string bytes = to_bytes(reply);
    for (std::size_t rank = 1; rank < size(); ++rank) transport_.send({rank, Tag::payload, bytes});
    return std::move(reply.payload);
  } catch (const std::exception& error) {
    transport_.end_job(fmt::format("rank {} failed: {}", transport_.rank(), error.what()));
  }
}

void Ranks::finish(const std::string& failure) {
  if (!is_root()) {
    transport_.send({0, Tag::payload, to_bytes({kFinished, failure})});
    receive_from(0);
    return;
  }
  for (std::size_t rank = 1; rank < size(); ++rank) {
    const Packet packet = from_bytes(receive_from(rank));
    if (packet.history != kFinished)
      transport_.end_job(fmt::format("rank 0 gave up, so rank {} is stopped", rank));
    const auto& other = std::get<std::string>(packet.payload);
    if (failure.empty() && !other.empty())
      transport_.end_job(fmt::format("rank {} gave up: {}", rank, other));
  }
  for (std::size_t rank = 1; rank < size(); ++rank) transport_.send({rank, Tag::payload});
}

std::string Ranks::profile() {
  const Traffic spent = traffic();
  return fmt::format("{} shared {} and sent {}; coordinating took rank 0 {:.1f} ms",
                     count_text(size(), "rank"), count_text(tasks_, "task"),
                     count_text(spent.bytes, "byte"),
                     std::chrono::duration<double, std::milli>(spent.processor_time).count());
}

}  // namespace repdiff::mpi
