// repdiff-mpi: the same commands, shared among the ranks of an MPI job.
#include <algorithm>
#include <cstdlib>

#include "cli/commands.h"
#include "cli/process.h"
#include "mpi/ranks.h"

namespace {

std::chrono::seconds timeout() {
  const char* given = std::getenv("REPDIFF_MPI_PATIENCE");
  return std::chrono::seconds(given != nullptr ? std::max(std::atoi(given), 2) : 120);
}

int run_as_rank(char** argv) {
  repdiff::mpi::Ranks ranks(timeout());
  return repdiff::run_command(argv, &ranks);
}

}  // namespace

int main(int /*argc*/, char** argv) { repdiff::leave(run_as_rank(argv)); }
