// terac run: simulates a launch, shows what it left and what it took, and holds it to its expectations.
#include <cmath>
#include <filesystem>

#include "driver/commands.h"
#include "driver/files.h"
#include "driver/front_end.h"
#include "driver/interpretation.h"
#include "driver/simulation.h"
#include "support/text.h"

namespace terac::driver {
namespace {

constexpr size_t max_shown_elements = 256;
constexpr size_t line_width = 100;

struct Figure {
    std::string_view key;
    std::string_view label;
    uint64_t value;
};

std::vector<Figure> figures_of(const Simulation& simulation) {
    const sim::Counts& counts = simulation.report.counts;
    return {
        {"wavefronts", "wavefronts", counts.wavefronts},
        {"alu_groups", "ALU groups", counts.alu_groups},
        {"group_bound", "their lower bound", simulation.group_bound},
        {"alu_instructions", "ALU instructions", counts.alu_instructions},
        {"fetches", "fetches", counts.fetches},
        {"fetch_clauses", "fetch clauses", counts.fetch_clauses},
        {"writes", "memory writes", counts.writes},
        {"cf_instructions", "CF instructions", counts.cf_instructions},
        {"gprs", "GPRs", simulation.gprs},
        {"estimated_cycles", "estimated cycles", static_cast<uint64_t>(std::llround(simulation.cycles()))},
    };
}

void append_buffer(std::string& out, const Argument& argument, const Remains& buffer) {
    const size_t count = buffer.memory->size() / size_of(argument.type);
    size_t line_start = out.size();
    append(out, "argument ", buffer.argument, ", ", name_of(argument.type), '[', count, "]:");
    if (buffer.memory->bytes == argument.memory.bytes && buffer.memory->poison == argument.memory.poison) {
        return append(out, " unchanged\n");
    }
    for (size_t i = 0; i < std::min(count, max_shown_elements); ++i) {
        const std::string element = format_element(argument.type, element_at(*buffer.memory, argument.type, i));
        if (out.size() - line_start + element.size() >= line_width) {
            out += "\n   ";
            line_start = out.size() - 3;
        }
        append(out, ' ', element);
    }
    out += count > max_shown_elements ? " ...\n" : "\n";
}

std::string as_text(const Launch& launch, const Dispatch& result, std::span<const Figure> figures) {
    constexpr size_t column = 18;
    std::string out;
    for (const Remains& buffer : remains_of(result)) append_buffer(out, launch.arguments[buffer.argument], buffer);
    if (!out.empty() && !figures.empty()) out += '\n';
    for (const Figure& figure : figures) {
        append(out, figure.label, std::string(column - figure.label.size(), ' '), figure.value, '\n');
    }
    return out;
}

std::string as_json(std::span<const Figure> figures) {
    std::string out = "{";
    for (const Figure& figure : figures) append(out, out.size() > 1 ? ", \"" : "\"", figure.key, "\": ", figure.value);
    return out + "}\n";
}

void save_buffers(const std::string& folder, const Dispatch& result) {
    std::error_code error;
    std::filesystem::create_directories(folder, error);
    if (error) throw Error({}, concat("cannot make the folder '", folder, "': ", error.message()));
    for (const Remains& buffer : remains_of(result)) {
        write_file(concat(folder, '/', buffer.argument, ".bin"), buffer.memory->bytes);
    }
}

void show(const Invocation& invocation, const Launch& launch, const Dispatch& result, std::span<const Figure> figures) {
    const Options& options = invocation.options;
    write_file("-", options.json ? as_json(figures) : as_text(launch, result, figures));
    invocation.report(unmet_expectations(launch, result));
    if (!options.buffer_folder.empty()) save_buffers(options.buffer_folder, result);
}

}  // namespace

void run_command(Invocation& invocation) {
    const Options& options = invocation.options;
    const Launch launch = parse_launch(read_file(invocation.sources, options.operands[1]));
    if (options.interpret) {
        const Source& input = read_file(invocation.sources, options.operands[0]);
        if (kind_of(input) != InputKind::ir) throw Error(input.whole(), "--interpret runs IR, not machine code");
        return show(invocation, launch, interpret(read_module(input), launch), {});
    }
    const Simulation simulation = simulate(load_object(invocation, options.operands[0]), launch, options.simulator);
    invocation.report(simulation.report.warnings);
    show(invocation, launch, simulation.dispatch, figures_of(simulation));
}

}  // namespace terac::driver
