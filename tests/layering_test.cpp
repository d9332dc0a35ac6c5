// Holds the includes of src/ to the table of folders in docs/architecture.md.
#include <doctest/doctest.h>

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <map>
#include <string>
#include <vector>

namespace {

bool may_use(const std::string& folder, const std::string& other) {
    static const std::map<std::string, std::vector<std::string>> uses = {
        {"support", {}},
        {"isa", {"support"}},
        {"mc", {"isa"}},
        {"sim", {"mc"}},
        {"stats", {"mc"}},
        {"ir", {"support"}},
        {"llvm", {"ir"}},
        {"analysis", {"ir"}},
        {"opt", {"analysis"}},
        {"vectorize", {"analysis", "isa"}},
        {"lower", {"analysis", "isa"}},
        {"codegen", {"analysis", "isa"}},
        {"terac", {}},  // the public header
        {"driver", {"terac", "mc", "llvm", "opt", "vectorize", "lower", "codegen"}},
        {"launch", {"sim", "stats", "ir"}},
        {"cli", {"driver", "launch"}},
    };
    return folder == other || std::ranges::any_of(uses.at(folder), [&](auto& used) { return may_use(used, other); });
}

}  // namespace

TEST_CASE("a folder includes only the folders below it") {
    const std::string prefix = "#include \"";
    for (const auto& folder : std::filesystem::directory_iterator(TERAC_ROOT "/src")) {
        for (const auto& file : std::filesystem::recursive_directory_iterator(folder)) {
            std::ifstream text(file.path());
            for (std::string line; std::getline(text, line);) {
                if (!line.starts_with(prefix)) continue;
                INFO(file.path().string(), ": ", line);
                CHECK(may_use(folder.path().filename(), line.substr(prefix.size(), line.find('/') - prefix.size())));
            }
        }
    }
}
