// The command line of a test driver: NAME=VALUE words, as make passes its variables on.
#pragma once

#include <algorithm>
#include <cstdio>
#include <exception>
#include <filesystem>
#include <iterator>
#include <map>
#include <sstream>
#include <stdexcept>
#include <string>
#include <vector>

#include "isa/chip.h"
#include "support/text.h"

namespace terac::harness {

class Settings {
public:
    // `defaults` also lists the names that are allowed. An empty value leaves the default.
    Settings(int argc, char** argv, std::map<std::string, std::string> defaults) : values_(std::move(defaults)) {
        for (const std::string& word : std::vector<std::string>(argv + 1, argv + argc)) {
            const size_t equals = word.find('=');
            const auto setting = values_.find(word.substr(0, equals));
            if (equals == std::string::npos || setting == values_.end()) {
                throw std::runtime_error("unknown setting '" + word + "'");
            }
            if (equals + 1 < word.size()) setting->second = word.substr(equals + 1);
        }
    }

    const std::string& operator[](const std::string& name) const { return values_.at(name); }

    std::vector<std::string> words(const std::string& name) const {
        std::istringstream text(values_.at(name));
        return {std::istream_iterator<std::string>(text), {}};
    }

    const isa::Chip& chip() const {
        const isa::Chip* chip = isa::find_chip(values_.at("CPU"));
        if (chip == nullptr || !chip->runs_kernels()) throw std::runtime_error("CPU is no chip that runs kernels");
        return *chip;
    }

    // Whether the name holds one of FILTER's words, if it has any.
    bool selects(const std::string& name) const {
        for (const std::string& word : words("FILTER")) {
            if (name.find(word) != std::string::npos) return true;
        }
        return values_.at("FILTER").empty();
    }

    // Those files of the folder that the setting names which have this extension and pass FILTER, in order.
    std::vector<std::filesystem::path> files(const std::string& name, std::string_view extension) const {
        std::vector<std::filesystem::path> paths;
        for (const auto& entry : std::filesystem::directory_iterator(values_.at(name)))
            if (entry.path().extension() == extension && selects(entry.path().stem())) paths.push_back(entry);
        std::ranges::sort(paths);
        return paths;
    }

    // terac with these words, then the chip and FLAGS.
    std::vector<std::string> terac_command(const isa::Chip& target, std::vector<std::string> command) const {
        command.insert(command.begin(), TERAC_BINARY);
        command.push_back(concat("-mcpu=", target.name));
        std::ranges::copy(words("FLAGS"), std::back_inserter(command));
        return command;
    }

private:
    std::map<std::string, std::string> values_;
};

// Where a driver keeps its files by default: beside the binary.
inline std::string in_build_folder(std::string_view name) {
    return std::filesystem::path(TERAC_BINARY).replace_filename(name);
}

// The body of a driver's main: its status, or 2 and a message if it throws.
template <class Body>
int run_driver(Body body) noexcept {
    try {
        return body();
    } catch (const std::exception& error) {
        std::fprintf(stderr, "%s\n", error.what());
        return 2;
    }
}

}  // namespace terac::harness
