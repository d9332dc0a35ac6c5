// A table by id with one spare entry, which stands for every id past its end, and so for an absent one.
//
// A sweep over operands can then treat constants and variables alike. Which of the two comes next is a branch that no
// processor predicts, and it would cost more than the rest of most sweeps.
#pragma once

#include <algorithm>
#include <vector>

#include "support/id.h"

namespace terac {

template <class Key, class T>
class PaddedTable {
public:
    explicit PaddedTable(size_t size = 0, const T& spare = {})
        : entries_(size + 1), size_(static_cast<uint32_t>(size)) {
        entries_.back() = spare;
    }

    T& operator[](Key key) { return entries_[std::min(key.index(), size_)]; }
    const T& operator[](Key key) const { return entries_[std::min(key.index(), size_)]; }

private:
    std::vector<T> entries_;
    uint32_t size_;
};

}  // namespace terac
