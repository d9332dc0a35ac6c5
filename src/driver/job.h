// One run of the command line or one call of the C API: its inputs, and all that it has to say about them.
#pragma once

#include <functional>
#include <span>
#include <string>
#include <vector>

#include "support/source.h"
#include "support/stopwatch.h"

namespace terac::driver {

// A fault of the caller's, not of the input.
struct UsageError {
    std::string message;
    std::string note;
};

enum class Outcome : uint8_t { success, bad_input, bad_usage, out_of_memory };

inline constexpr char out_of_memory_text[] = "terac: error: out of memory\n";

struct Reported {
    Diagnostic diagnostic;
    std::string text;
};

class Job {
public:
    Sources sources;
    Stopwatch stopwatch;
    std::string log;  // traces, remarks and diagnostics, as they came

    // Turns whatever `work` throws into an outcome and a diagnostic, but for out_of_memory, which has none.
    Outcome attempt(const std::function<void()>& work) noexcept;

    // Ends the attempt if there is an error among them.
    void report(std::span<const Diagnostic> diagnostics);

    std::span<const Reported> reported() const { return reported_; }

private:
    Outcome catch_errors(const std::function<void()>& work);
    void record(const Diagnostic& diagnostic);

    std::vector<Reported> reported_;
};

}  // namespace terac::driver
