// What the programs do with their command line.
#pragma once

namespace repdiff {

class Communicator;

// Returns the exit status. Under MPI only the root rank writes anything, and the others return 0.
int run_command(char** argv, Communicator* communicator);

}  // namespace repdiff
