// terac run: simulates a launch, shows what it left and what it took, and holds it to its expectations. Or
// draws a scene.
#include <cmath>
#include <filesystem>

#include "cli/commands.h"
#include "driver/front_end.h"
#include "launch/draw.h"
#include "launch/interpretation.h"
#include "launch/png.h"
#include "launch/simulation.h"
#include "support/files.h"
#include "support/text.h"

namespace terac::cli {
namespace {

using namespace terac::launch;

constexpr size_t max_shown_elements = 256;
constexpr size_t line_width = 100;

struct Figure {
    std::string_view key;
    std::string_view label;
    uint64_t value;
};

std::vector<Figure> figures_of(const sim::Counts& counts, unsigned gprs) {
    return {
        {"wavefronts", "wavefronts", counts.wavefronts},
        {"alu_groups", "ALU groups", counts.alu_groups},
        {"alu_instructions", "ALU instructions", counts.alu_instructions},
        {"fetches", "fetches", counts.fetches},
        {"fetch_clauses", "fetch clauses", counts.fetch_clauses},
        {"writes", "memory writes", counts.writes},
        {"cf_instructions", "CF instructions", counts.cf_instructions},
        {"gprs", "GPRs", gprs},
        {"estimated_cycles", "estimated cycles",
         static_cast<uint64_t>(std::llround(sim::estimated_cycles(counts, gprs)))},
    };
}

std::vector<Figure> figures_of(const Simulation& simulation) {
    std::vector<Figure> figures = figures_of(simulation.report.counts, simulation.gprs);
    figures.insert(figures.begin() + 2, {"group_bound", "their lower bound", simulation.group_bound});
    return figures;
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

std::string as_text(std::span<const Figure> figures) {
    constexpr size_t column = 18;
    std::string out;
    for (const Figure& figure : figures) {
        append(out, figure.label, std::string(column - figure.label.size(), ' '), figure.value, '\n');
    }
    return out;
}

std::string as_text(const Launch& launch, const Dispatch& result, std::span<const Figure> figures) {
    std::string out;
    for (const Remains& buffer : remains_of(result)) append_buffer(out, launch.arguments[buffer.argument], buffer);
    return concat(out, out.empty() || figures.empty() ? "" : "\n", as_text(figures));
}

std::string as_json(std::span<const Figure> figures) {
    std::string out = "{";
    for (const Figure& figure : figures) append(out, out.size() > 1 ? ", \"" : "\"", figure.key, "\": ", figure.value);
    return out + '}';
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
    write_file("-", options.json ? as_json(figures) + '\n' : as_text(launch, result, figures));
    invocation.report(unmet_expectations(launch, result));
    if (!options.buffer_folder.empty()) save_buffers(options.buffer_folder, result);
}

void draw_scene(Invocation& invocation, const Source& launch) {
    const Options& options = invocation.options;
    if (options.interpret || !options.buffer_folder.empty())
        throw UsageError{"--interpret and --out are for kernels, and this launch draws a picture"};
    const Scene scene = parse_scene(launch);
    std::vector<mc::Object> objects;
    for (const std::string& path : std::span(options.operands).first(options.operands.size() - 1))
        objects.push_back(load_object(invocation, path));
    const Drawing drawing = draw(objects.front(), objects.back(), scene, options.simulator);
    invocation.report(drawing.vertex.report.warnings);
    invocation.report(drawing.pixel.report.warnings);

    const std::string path =
        !options.output.empty() ? options.output : std::filesystem::path(launch.name()).stem().string() + ".png";
    write_file(path, encode_png(scene.viewport.width, scene.viewport.height, drawing.pixels));
    if (path == "-") return;
    const std::vector<Figure> vertex = figures_of(drawing.vertex.report.counts, drawing.vertex.gprs),
                              pixel = figures_of(drawing.pixel.report.counts, drawing.pixel.gprs);
    write_file("-", options.json ? concat("{\"vertex\": ", as_json(vertex), ", \"pixel\": ", as_json(pixel), "}\n")
                                 : concat("drew ", path, "\n\nvertex shader\n", as_text(vertex), "\npixel shader\n",
                                          as_text(pixel)));
}

}  // namespace

void run_command(Invocation& invocation) {
    const Options& options = invocation.options;
    const Source& text = read_file(invocation.sources, options.operands.back());
    if (is_scene(text)) return draw_scene(invocation, text);
    if (options.operands.size() > 2 || !options.output.empty())
        throw UsageError{"a second input and -o are for drawing, and the launch has no 'picture' line"};
    const Launch launch = parse_launch(text);
    if (options.interpret) {
        const Source& input = read_file(invocation.sources, options.operands[0]);
        if (kind_of(input) != InputKind::ir) throw Error(input.whole(), "--interpret runs IR, not machine code");
        return show(invocation, launch, interpret(driver::read_module(input), launch), {});
    }
    const Simulation simulation = simulate(load_object(invocation, options.operands[0]), launch, options.simulator);
    invocation.report(simulation.report.warnings);
    show(invocation, launch, simulation.dispatch, figures_of(simulation));
}

}  // namespace terac::cli
