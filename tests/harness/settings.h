// The command line of a test driver: NAME=VALUE words, as make passes its variables on.
#pragma once

#include <cstdio>
#include <exception>
#include <iterator>
#include <map>
#include <sstream>
#include <stdexcept>
#include <string>
#include <vector>

#include "isa/chip.h"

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

private:
    std::map<std::string, std::string> values_;
};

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
