// Union-find over typed ids.
#pragma once

#include "support/id.h"

namespace terac {

template <class Key>
class DisjointSets {
public:
    explicit DisjointSets(size_t size) : parents_(size) {}

    Key find(Key key) {
        while (const Key parent = parents_[key]) {
            if (const Key grandparent = parents_[parent]) parents_[key] = grandparent;
            key = parent;
        }
        return key;
    }

    // The set of `absorbed` takes the name of that of `kept`.
    void unite(Key kept, Key absorbed) {
        kept = find(kept);
        absorbed = find(absorbed);
        if (kept != absorbed) parents_[absorbed] = kept;
    }

private:
    IdVector<Key, Key> parents_;
};

}  // namespace terac
