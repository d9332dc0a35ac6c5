// Compiles and simulates csmith's programs, and holds each to the hash that it gives on this host. docs/measuring.md
// has the settings.
#include "harness/csmith.h"

#include <array>
#include <cstdio>
#include <fstream>

#include "harness/process.h"
#include "harness/settings.h"
#include "support/text.h"

namespace {

namespace fs = std::filesystem;
using namespace terac;

// The two counts have no common factor, so successive seeds meet every pair.
constexpr std::array chips = {"cypress", "cayman", "cedar", "redwood", "barts"};
constexpr unsigned clang_levels = 3;

const isa::Chip& chip_for(unsigned seed, const harness::Settings& settings) {
    return settings["CPU"].empty() ? *isa::find_chip(chips[seed % chips.size()]) : settings.chip();
}

// What went wrong and the command that shows it, or nothing. A warning counts.
std::string judge(const harness::CsmithProgram& program, const isa::Chip& chip, const harness::Settings& settings) {
    const fs::path launch = fs::path(program.ir).replace_extension(".launch");
    std::ofstream(launch) << "global 1\nbuffer u64[1] undefined\nexpect " << program.hash << '\n';
    const std::vector<std::string> command = settings.terac_command(chip, {"run", program.ir, launch});
    const harness::ProcessResult result = harness::run_process(command);
    if (result.succeeded() && result.output.find("warning: ") == std::string::npos) return "";
    std::string complaint = result.failure() + "\n   ";
    for (const std::string& word : command) append(complaint, ' ', word);
    return complaint;
}

int run(const harness::Settings& settings) {
    harness::require_csmith();
    const fs::path cache = fs::absolute(settings["CACHE"]);
    fs::create_directories(cache);
    const size_t count = std::stoul(settings["COUNT"]);
    size_t right = 0, failed = 0, endless = 0;
    for (auto seed = static_cast<unsigned>(std::stoul(settings["SEED"])); right + failed < count; ++seed) {
        const isa::Chip& chip = chip_for(seed, settings);
        std::string complaint;
        try {
            const auto program = harness::build_csmith_program(seed, chip, seed % clang_levels, cache);
            if (!program) {
                ++endless;
                continue;
            }
            complaint = judge(*program, chip, settings);
        } catch (const std::runtime_error& error) {
            complaint = error.what();
        }
        ++(complaint.empty() ? right : failed);
        if (!complaint.empty()) std::printf("seed %u: %s\n", seed, complaint.c_str());
    }
    std::printf("%zu of %zu programs are right; %zu more do not end on this host\n", right, count, endless);
    return failed == 0 ? 0 : 1;
}

}  // namespace

int main(int argc, char** argv) {
    return harness::run_driver([&] {
        const std::string cache = harness::in_build_folder("csmith-cache");
        return run({argc, argv, {{"SEED", "1"}, {"COUNT", "500"}, {"CPU", ""}, {"FLAGS", ""}, {"CACHE", cache}}});
    });
}
