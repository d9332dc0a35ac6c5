// Diagnostics: where, what, and what to do.
#pragma once

#include <exception>
#include <string>
#include <string_view>
#include <utility>

#include "support/id.h"

namespace terac {

// A place in one of the inputs. `Sources` turns it into a file, a line and a column.
using Position = Id<struct PositionTag>;

enum class Severity : uint8_t { warning, error };

struct Diagnostic {
    Severity severity = Severity::error;
    Position position;
    std::string message;
    std::string note;  // the remedy, where there is one
};

// Bad or unsupported input. Only the command line and the C API catch it.
class Error : public std::exception {
public:
    // These are not inline, as a great many places throw.
    explicit Error(Diagnostic diagnostic);
    Error(Position position, std::string_view message, std::string_view note = {});

    const Diagnostic& diagnostic() const { return diagnostic_; }
    const char* what() const noexcept override { return diagnostic_.message.c_str(); }

private:
    Diagnostic diagnostic_;
};

// Throws the Error for a fault of terac's own, which `pass` found.
[[noreturn]] void internal_error(std::string_view pass, std::string_view what);

}  // namespace terac
