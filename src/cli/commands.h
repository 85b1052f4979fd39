// What the programs do with their command line.
#pragma once

namespace repdiff {

class Team;

// Returns the exit status. In a team, only the leader writes anything, and the others return 0.
int run_command(char** argv, Team* team);

}  // namespace repdiff
