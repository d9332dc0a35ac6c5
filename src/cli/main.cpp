// The terac command: finds the subcommand, runs it, and turns what it throws into a message and an exit status.
#include <algorithm>
#include <cstdio>
#include <new>

#include "cli/commands.h"
#include "support/files.h"
#include "support/text.h"

namespace terac::cli {
namespace {

constexpr std::string_view version = "0.1.0";

enum ExitStatus : int { success, bad_input, bad_usage };

struct Command {
    std::string_view name;
    std::string_view usage;
    size_t operands;
    unsigned option_groups;
    std::string_view help;
    void (*run)(Invocation&);
    size_t optional_operands = 0;
};

// clang-format off
constexpr Command commands[] = {
    {"", "IN [-o OUT]", 1, output_options | file_type_options | gsh_options | compiler_options,
     "compile .tir or LLVM IR; - is standard input", compile_command},
    {"as", "IN.s [-o OUT.o]", 1, output_options | gsh_options,
     "assemble a listing", assemble_command},
    {"assemble", "OUT.gsh", 1, pair_options | gsh_options | compiler_options,
     "make a Wii U shader file of --vsh and --psh, as latte-assembler does", gsh_command},
    {"dis", "IN.o [-o OUT.s]", 1, output_options | compiler_options,
     "print the listing that assembles to the same bytes", disassemble_command},
    {"run", "IN [IN] LAUNCH", 2, output_options | compiler_options | json_options | run_options,
     "simulate a kernel, or draw a picture with a vertex and a pixel shader", run_command, 1},
    {"check", "IN", 1, compiler_options,
     "hold a source, listing or object to the hardware's rules", check_command},
    {"stats", "IN [--json]", 1, compiler_options | json_options,
     "count groups, slots, clauses and registers, and list the services needed", stats_command},
};
// clang-format on

std::string usage_of(const Command& command) {
    return concat("terac ", command.name, command.name.empty() ? "" : " ", command.usage);
}

std::string help_for(const Command& command) {
    constexpr size_t column = 27;
    std::string out = command.name.empty() ? "terac compiles for AMD's R600 family of GPUs.\n\nusage:\n" : "usage:\n";
    unsigned groups = common_options;
    for (const Command& other : commands) {
        if (!command.name.empty() && &other != &command) continue;
        const std::string usage = usage_of(other);
        append(out, "  ", usage, std::string(column - usage.size(), ' '), other.help, '\n');
        groups |= other.option_groups;
    }
    return concat(out, "\noptions:\n", describe_options(groups),
                  "\nexit status: 0, 1 for bad input, 2 for bad usage\n");
}

void dispatch(Invocation& invocation, std::span<const std::string_view> words) {
    const Command* command = words.empty() ? commands : std::ranges::find(commands, words[0], &Command::name);
    if (command == std::end(commands)) command = commands;
    invocation.options = parse_options(words.subspan(!command->name.empty()), common_options | command->option_groups);
    const Options& options = invocation.options;
    if (options.help) return write_file("-", help_for(*command));
    if (options.version) return write_file("-", concat("terac ", version, '\n'));
    const bool is_short = options.operands.size() < command->operands;
    if (is_short || options.operands.size() > command->operands + command->optional_operands) {
        throw UsageError{concat(is_short ? "too few" : "too many", " files for ", usage_of(*command))};
    }
    if (options.time_passes) invocation.stopwatch.start();
    command->run(invocation);
    invocation.stopwatch.lap(command->name.empty() ? "write" : command->name);
    std::fputs(invocation.stopwatch.render().c_str(), stderr);
}

int run_command_line(std::span<const std::string_view> words) {
    Invocation invocation;
    const auto fail = [&](ExitStatus status, const Diagnostic& diagnostic) {
        const std::string text = invocation.sources.render(diagnostic);
        std::fwrite(text.data(), 1, text.size(), stderr);
        return status;
    };
    try {
        dispatch(invocation, words);
        return success;
    } catch (const UsageError& error) {
        return fail(bad_usage, {.message = error.message, .note = "terac --help lists the commands and their options"});
    } catch (const Error& error) {
        return fail(bad_input, error.diagnostic());
    } catch (const Failure&) {
        return bad_input;
    } catch (const std::bad_alloc&) {
        return fail(bad_input, {.message = "out of memory"});
    }
}

}  // namespace
}  // namespace terac::cli

int main(int argc, char** argv) {
    return terac::cli::run_command_line(std::vector<std::string_view>(argv + std::min(argc, 1), argv + argc));
}
