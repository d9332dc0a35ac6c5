// The subcommands. Each runs inside Job::attempt, and throws when it does not succeed.
#pragma once

#include "cli/invocation.h"

namespace terac::cli {

void compile_command(Invocation& invocation);
void run_command(Invocation& invocation);
void assemble_command(Invocation& invocation);
void gsh_command(Invocation& invocation);
void disassemble_command(Invocation& invocation);
void check_command(Invocation& invocation);
void stats_command(Invocation& invocation);

}  // namespace terac::cli
