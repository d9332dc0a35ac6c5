#include "cli/invocation.h"

#include <algorithm>
#include <cstdio>

#include "driver/front_end.h"
#include "ir/printer.h"
#include "mc/assembler.h"
#include "mc/elf.h"
#include "mc/gfd.h"
#include "support/files.h"
#include "support/text.h"

namespace terac::cli {
namespace {

// Finding a diagnostic's line takes a walk over its file, and nobody reads more than this.
constexpr size_t max_shown = 50;

// A listing starts with a directive, a CF instruction's number or an opcode; IR starts with none of those.
bool starts_like_listing(std::string_view text) {
    size_t at = text.find_first_not_of(" \t\r\n");
    while (at < text.size() && text[at] == ';') at = text.find_first_not_of(" \t\r\n", text.find('\n', at));
    if (at >= text.size() || text.starts_with("BC\xC0\xDE")) return false;
    return text[at] == '.' || (text[at] >= '0' && text[at] <= '9') || (text[at] >= 'A' && text[at] <= 'Z');
}

mc::Object read_object(const Invocation& invocation, const Source& input) {
    const isa::Chip* chip = invocation.options.chip;
    const bool is_gfd = mc::is_gfd(input.bytes());
    if (!is_gfd && !mc::is_elf(input.bytes()) && input.name().ends_with(".gsh"))
        throw Error(input.whole(), "this is no GFD file: it does not start with 'Gfx2'");
    mc::Diagnostics warnings;
    mc::Object object = is_gfd ? mc::read_gfd(input, warnings) : mc::read_elf(input);
    invocation.report(warnings);
    if (chip && chip->generation != object.chip->generation) {
        throw Error(input.whole(),
                    concat("the object is for ", object.chip->name, ", and ", chip->name, " has another encoding"));
    }
    if (chip && chip != object.chip) {
        object.chip = chip;
        for (mc::Function& function : object.functions) function.header = {};
    }
    return object;
}

// Prints its text when it goes, so that an error does not lose the trace that led up to it.
struct Log {
    std::string text;
    ~Log() { std::fwrite(text.data(), 1, text.size(), stderr); }
};

mc::Object compile_object(Invocation& invocation, const Source& input) {
    const Options& options = invocation.options;
    Remarks remarks(options.remarks);
    driver::CompileOptions compiler = options.compiler;
    compiler.chip = options.chip;
    compiler.remarks = &remarks;
    compiler.stopwatch = &invocation.stopwatch;
    Log log;
    const ir::Module module = driver::read_module(input);
    invocation.stopwatch.lap("read");
    const isa::Module compiled = driver::compile(module, compiler, log.text);
    log.text += remarks.render(invocation.sources);
    mc::Object object = mc::encode_module(compiled);
    object.position = input.whole();
    invocation.stopwatch.lap("encode");
    return object;
}

}  // namespace

void Invocation::report(std::span<const Diagnostic> diagnostics) const {
    std::string text;
    size_t shown[2] = {};
    for (const Diagnostic& diagnostic : diagnostics) {
        if (++shown[diagnostic.severity == Severity::error] <= max_shown) text += sources.render(diagnostic);
    }
    const auto [warnings, errors] = shown;
    if (std::max(warnings, errors) > max_shown) {
        append(text, "terac: ", errors, " errors and ", warnings, " warnings; at most ", max_shown,
               " of each are shown\n");
    }
    std::fwrite(text.data(), 1, text.size(), stderr);
    if (errors != 0) throw Failure{};
}

InputKind kind_of(const Source& input) {
    const auto named = [&](auto... extensions) { return (input.name().ends_with(extensions) || ...); };
    if (mc::is_elf(input.bytes()) || mc::is_gfd(input.bytes()) || named(".gsh")) return InputKind::object;
    if (named(".tir", ".ll", ".bc")) return InputKind::ir;
    if (named(".s", ".asm", ".vsh", ".psh") || starts_like_listing(input.text())) return InputKind::listing;
    return named(".o") ? InputKind::object : InputKind::ir;
}

mc::Object load_object(Invocation& invocation, const Source& input, InputKind kind, Stage stage) {
    if (kind == InputKind::object) return read_object(invocation, input);
    if (kind == InputKind::ir) return compile_object(invocation, input);
    mc::Diagnostics diagnostics;
    if (stage == Stage::kernel && input.name().ends_with(".vsh")) stage = Stage::vertex;
    if (stage == Stage::kernel && input.name().ends_with(".psh")) stage = Stage::pixel;
    mc::Object object = mc::assemble(input, invocation.options.chip, diagnostics, stage);
    // The checker walks a kernel more than once, and a reader goes down the file.
    std::ranges::stable_sort(diagnostics, {}, &Diagnostic::position);
    invocation.report(diagnostics);
    return object;
}

std::string load_ir_text(Invocation& /*invocation*/, const Source& input) {
    if (kind_of(input) != InputKind::ir) throw Error(input.whole(), "machine code cannot be turned back into IR");
    return ir::print(driver::read_module(input));
}

mc::Object load_object(Invocation& invocation, const std::string& path) {
    const Source& input = read_file(invocation.sources, path);
    return load_object(invocation, input, kind_of(input));
}

}  // namespace terac::cli
