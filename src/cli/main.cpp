#include "cli/commands.h"
#include "cli/process.h"

int main(int /*argc*/, char** argv) { repdiff::leave(repdiff::run_command(argv, nullptr)); }
