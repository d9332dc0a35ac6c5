// Which instructions of a function matter.
#pragma once

#include "ir/function.h"

namespace terac::ir {

// How often each variable is used by instructions that matter: those that have an effect or are used themselves.
// An argument counts only if its parameter is used, so a cycle of dead values is dead.
class Uses {
public:
    explicit Uses(const Function& function);

    uint32_t count(Value variable) const { return entries_[variable].count; }
    // An instruction with several results is live if any of them is used.
    bool is_live(Value inst) const { return entries_[inst].is_live; }

private:
    struct Entry {
        uint32_t count : 31;
        bool is_live : 1;
    };

    IdVector<Value, Entry> entries_;
};

}  // namespace terac::ir
