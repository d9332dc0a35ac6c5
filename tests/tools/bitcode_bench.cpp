// Holds bitcode to its text, and times both and linking beside LLVM's tools. docs/measuring.md has the method.
#include <cstdio>

#include "harness/geometric_mean.h"
#include "harness/reference_tools.h"
#include "harness/settings.h"
#include "support/text.h"

namespace {

namespace fs = std::filesystem;
using namespace terac;
using Words = std::vector<std::string>;

class Comparison {
public:
    explicit Comparison(const harness::Settings& settings)
        : settings_(settings), chip_(settings.chip()), work_(settings["WORK"]) {
        if (settings["IR"].empty()) throw std::runtime_error("IR must name a folder of .ll files");
        harness::require_program(tool("llvm-as"), tool("llvm"));
        fs::create_directories(work_);
    }

    int run() {
        const std::vector<fs::path> modules = settings_.files("IR", ".ll");
        const bool links = !settings_["LIBRARY"].empty();
        std::printf("%-40s%10s%10s%10s\n", "CPU ms", "text", "bitcode", links ? "llvm-link" : "");
        for (const fs::path& text : modules) compare(text);
        std::printf("%-40s", "geometric mean");
        for (const harness::GeometricMean& mean : means_) std::printf("%10.2f", mean.value());
        std::printf("\n\n%u of %zu give the same object, and %u are refused in both forms\n%s", same_, modules.size(),
                    refused_, failures_.c_str());
        return failures_.empty() && same_ != 0 ? 0 : 1;
    }

private:
    std::string tool(std::string_view name) const { return concat(name, '-', settings_["LLVM"]); }

    harness::ProcessResult best(const Words& command) const {
        return harness::best_of(std::stoi(settings_["RUNS"]), command);
    }

    harness::ProcessResult compile(const fs::path& input, const fs::path& object) const {
        Words words = settings_.words("LIBRARY");
        words.insert(words.begin(), {input, "-o", object});
        return best(settings_.terac_command(chip_, words));
    }

    void compare(const fs::path& text) {
        const std::string name = text.stem();
        const fs::path bitcode = work_ / "module.bc", from_text = work_ / "text.o", from_bitcode = work_ / "bitcode.o";
        const harness::ProcessResult made = harness::run_process({tool("llvm-as"), text, "-o", bitcode});
        if (!made.succeeded()) return append(failures_, name, ": llvm-as: ", made.failure(), '\n');
        std::vector results{compile(text, from_text), compile(bitcode, from_bitcode)};
        if (results[0].exit_code == 1 && results[1].exit_code == 1) {
            ++refused_;
            return;
        }
        if (!settings_["LIBRARY"].empty())
            results.push_back(
                best({tool("llvm-link"), "--only-needed", bitcode, settings_["LIBRARY"], "-o", work_ / "linked.bc"}));
        for (const harness::ProcessResult& result : results)
            if (!result.succeeded()) return append(failures_, name, ": ", result.failure(), '\n');
        if (harness::read_whole_file(from_text) != harness::read_whole_file(from_bitcode))
            return append(failures_, name, ": the objects differ\n");
        ++same_;
        means_.resize(results.size());
        std::printf("%-40s", name.c_str());
        for (size_t i = 0; i < results.size(); ++i) {
            std::printf("%10.2f", 1000 * results[i].cpu_seconds);
            means_[i].add(1000 * results[i].cpu_seconds);
        }
        std::printf("\n");
    }

    const harness::Settings& settings_;
    const isa::Chip& chip_;
    fs::path work_;
    std::vector<harness::GeometricMean> means_;
    unsigned same_ = 0, refused_ = 0;
    std::string failures_;
};

}  // namespace

int main(int argc, char** argv) {
    return harness::run_driver([&] {
        const harness::Settings settings(argc, argv,
                                         {{"CPU", "cypress"},
                                          {"IR", ""},
                                          {"LIBRARY", ""},
                                          {"LLVM", "19"},
                                          {"FILTER", ""},
                                          {"FLAGS", ""},
                                          {"RUNS", "5"},
                                          {"WORK", harness::in_build_folder("bitcode-objects")}});
        return Comparison(settings).run();
    });
}
