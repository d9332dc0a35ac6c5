// What the optimiser did, or why it did not, for `--remarks`.
#pragma once

#include <string>
#include <vector>

#include "support/source.h"
#include "support/text.h"

namespace terac {

class Remarks {
public:
    explicit Remarks(bool is_wanted = false) : is_wanted_(is_wanted) {}

    // To be asked before any work that only a remark needs.
    bool is_wanted() const { return is_wanted_; }

    // The parts are those of `concat`, and become text only if remarks are wanted.
    template <class... Parts>
    void add(std::string_view pass, Position position, const Parts&... parts) {
        if (is_wanted_) remarks_.push_back({position, concat(pass, ": ", parts...)});
    }

    // A line for each, in the order of the input: "file:line:column: remark: pass: text".
    std::string render(const Sources& sources) const;

private:
    struct Remark {
        Position position;
        std::string text;
    };

    bool is_wanted_;
    std::vector<Remark> remarks_;
};

}  // namespace terac
