// Lists of varying length, one for each key, in two flat arrays.
#pragma once

#include <span>
#include <utility>
#include <vector>

#include "support/id.h"

namespace terac {

template <class Key, class T>
class Groups {
public:
    using Entries = std::vector<std::pair<Key, T>>;

    Groups() = default;
    Groups(size_t key_count, const Entries& entries) { assign(key_count, entries); }

    // Each list keeps the order of `entries`.
    void assign(size_t key_count, const Entries& entries) {
        assign_each(key_count, [&](auto visit) {
            for (const auto& [key, element] : entries) visit(key, element);
        });
    }

    // The same for the entries that `for_each` visits. It is called twice.
    void assign_each(size_t key_count, auto for_each) {
        starts_.assign(key_count + 2, 0);
        for_each([&](Key key, const T&) { ++starts_[key.index() + 2]; });
        for (size_t i = 2; i < starts_.size(); ++i) starts_[i] += starts_[i - 1];
        elements_.resize(starts_.back());
        for_each([&](Key key, const T& element) { elements_[starts_[key.index() + 1]++] = element; });
    }

    std::span<const T> operator[](Key key) const {
        return {elements_.data() + starts_[key.index()], elements_.data() + starts_[key.index() + 1]};
    }

private:
    std::vector<uint32_t> starts_;
    std::vector<T> elements_;
};

}  // namespace terac
