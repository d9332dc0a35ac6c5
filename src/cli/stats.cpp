// terac stats: a table of figures for each kernel, as text or as JSON.
#include <utility>

#include "cli/commands.h"
#include "mc/scanner.h"
#include "mc/statistics.h"
#include "support/files.h"
#include "support/text.h"

namespace terac::cli {
namespace {

struct Figure {
    std::string_view key;
    std::string_view label;
    std::string value;
};

std::string in_hundredths(uint64_t dividend, uint64_t divisor) {
    const uint64_t hundredths = divisor == 0 ? 0 : (100 * dividend + divisor / 2) / divisor;
    return concat(hundredths / 100, '.', hundredths / 10 % 10, hundredths % 10);
}

std::string services_of(const isa::Resources& resources, bool as_json) {
    std::string list;
    const char* quote = as_json ? "\"" : "";
    const auto add = [&](bool is_needed, std::string_view name) {
        if (is_needed) append(list, list.empty() ? "" : ", ", quote, name, quote);
    };
    add(resources.scratch_bytes != 0, "scratch");
    add(resources.services.return_buffer, "return_buffer");
    add(resources.services.uncached_reads, "uncached_reads");
    add(resources.services.images, "images");
    if (as_json) return concat('[', list, ']');
    return list.empty() ? "none" : list;
}

std::vector<Figure> figures_of(const mc::Statistics& stats, Stage stage, bool as_json) {
    const isa::Resources& resources = stats.resources;
    std::vector<Figure> figures = {
        {"alu_groups", "ALU groups", concat(stats.alu_groups)},
        {"alu_instructions", "ALU instructions", concat(stats.alu_instructions)},
        {"slots_per_group", "slots filled per group", in_hundredths(stats.alu_instructions, stats.alu_groups)},
        {"literal_slots", "literal slots", concat(stats.literal_slots)},
        {"alu_clauses", "ALU clauses", concat(stats.alu_clauses)},
        {"fetches", "fetches", concat(stats.fetches)},
        {"fetch_clauses", "fetch clauses", concat(stats.fetch_clauses)},
        {"exports", "stores and exports", concat(stats.exports)},
        {"cf_instructions", "CF instructions", concat(stats.cf_instructions)},
        {"code_bytes", "code bytes", concat(stats.code_bytes)},
        {"gprs", "GPRs", concat(resources.gprs)},
        {"stack_size", "stack size", concat(resources.stack_size)},
        {"lds_bytes", "static LDS bytes", concat(resources.lds_bytes)},
        {"scratch_bytes", "scratch bytes per lane", concat(resources.scratch_bytes)},
        {"max_work_group", "largest work-group", concat(stats.max_work_group)},
        {"wavefronts", "wavefronts per SIMD", concat(stats.wavefronts)},
        {"services", "services needed", services_of(resources, as_json)},
    };
    if (stage == Stage::kernel) return figures;
    std::erase_if(figures,
                  [](const Figure& figure) { return figure.key == "lds_bytes" || figure.key == "max_work_group"; });
    const char* quote = as_json ? "\"" : "";
    figures.insert(figures.begin(), {"stage", "stage", concat(quote, mc::spelling::stage_of(stage), quote)});
    return figures;
}

std::array<Figure, 8> figures_of(const mc::Block& block) {
    return {{
        {"first_cf", "first CF", concat(block.first_cf)},
        {"last_cf", "last CF", concat(block.last_cf)},
        {"alu_groups", "groups", concat(block.groups)},
        {"bound", "bound", concat(block.bound())},
        {"critical_path", "critical path", concat(block.critical_path)},
        {"slots", "slots", concat(block.slots)},
        {"trans", "t unit", concat(block.trans)},
        {"lds", "LDS", concat(block.lds)},
    }};
}

void append_block_table(std::string& out, std::span<const mc::Block> blocks) {
    if (blocks.empty()) return;
    out += '\n';
    for (const Figure& figure : figures_of(blocks[0])) append(out, "  ", figure.label);
    out += '\n';
    for (const mc::Block& block : blocks) {
        for (const Figure& figure : figures_of(block)) {
            const size_t width = std::max(figure.label.size() + 1, figure.value.size());
            append(out, std::string(width + 1 - figure.value.size(), ' '), figure.value);
        }
        out += '\n';
    }
}

std::string json_string(std::string_view text) {
    std::string out = "\"";
    for (const char letter : text) {
        if (static_cast<uint8_t>(letter) < ' ' || letter == '"' || letter == '\\') {
            append(out, "\\u", concat(Hex{static_cast<uint8_t>(letter), 4}).substr(2));
        } else {
            out += letter;
        }
    }
    return out + '"';
}

void append_text(std::string& out, const mc::Function& function, const isa::Chip& chip, const mc::Statistics& stats) {
    constexpr size_t column = 24;
    append(out, out.empty() ? "" : "\n", mc::quoted(function.name), " on ", chip.name, '\n');
    for (const Figure& figure : figures_of(stats, function.stage, false)) {
        append(out, "  ", figure.label, std::string(column - figure.label.size(), ' '), figure.value, '\n');
    }
    append_block_table(out, stats.blocks);
}

void append_json(std::string& out, const mc::Function& function, const mc::Statistics& stats) {
    append(out, out.empty() ? "\n" : ",\n", "  {\"name\": ", json_string(function.name));
    for (const Figure& figure : figures_of(stats, function.stage, true))
        append(out, ", \"", figure.key, "\": ", figure.value);
    out += ", \"blocks\": [";
    for (const mc::Block& block : stats.blocks) {
        const char* before = &block == stats.blocks.data() ? "\n    {" : ",\n    {";
        for (const Figure& figure : figures_of(block)) {
            append(out, std::exchange(before, ", "), '"', figure.key, "\": ", figure.value);
        }
        out += '}';
    }
    out += "]}";
}

}  // namespace

void stats_command(Invocation& invocation) {
    const bool as_json = invocation.options.json;
    const mc::Object object = load_object(invocation, invocation.options.operands[0]);
    std::string out;
    std::vector<Diagnostic> skipped;
    for (const mc::Function& function : object.functions) {
        try {
            const mc::Statistics stats = mc::statistics_of(object, function);
            as_json ? append_json(out, function, stats) : append_text(out, function, *object.chip, stats);
        } catch (const Error& error) {
            // llc leaves functions that are no programs beside kernels that are.
            skipped.push_back({Severity::warning, object.position, error.what()});
        }
    }
    if (out.empty() && !skipped.empty()) skipped.back().severity = Severity::error;
    invocation.report(skipped);
    write_file("-", as_json ? concat("{\"chip\": \"", object.chip->name, "\", \"kernels\": [", out, "\n]}\n") : out);
}

}  // namespace terac::cli
