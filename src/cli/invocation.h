// One run of the command: its options and its inputs, and the loading that all subcommands share.
#pragma once

#include <span>
#include <string>

#include "cli/options.h"
#include "mc/object.h"
#include "support/source.h"
#include "support/stopwatch.h"

namespace terac::cli {

// Ends a command whose errors have all been printed.
struct Failure {};

struct Invocation {
    Options options;
    Sources sources;
    Stopwatch stopwatch;

    // Prints to standard error, then throws Failure if there was an error among them.
    void report(std::span<const Diagnostic> diagnostics) const;
};

enum class InputKind : uint8_t { ir, listing, object };

// By the file's first bytes and its extension.
InputKind kind_of(const Source& input);

// Compiles a source, assembles a listing or reads an object. Only the last is not held to the checker's rules.
// `stage` is that of a listing whose directives and extension name none.
mc::Object load_object(Invocation& invocation, const Source& input, InputKind kind, Stage stage = Stage::kernel);
mc::Object load_object(Invocation& invocation, const std::string& path);

// A source as `.tir`.
std::string load_ir_text(Invocation& invocation, const Source& input);

}  // namespace terac::cli
