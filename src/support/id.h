// Typed 32-bit indices, and the vectors that they index.
#pragma once

#include <compare>
#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

namespace terac {

// An index that cannot be mixed up with one of another Tag. It names nothing until it is given a number.
template <class Tag>
class Id {
public:
    constexpr Id() = default;
    constexpr explicit Id(size_t index) : index_(static_cast<uint32_t>(index)) {}

    constexpr uint32_t index() const { return index_; }
    constexpr explicit operator bool() const { return index_ != UINT32_MAX; }
    constexpr Id operator+(size_t step) const { return Id(index_ + step); }
    constexpr Id operator-(size_t step) const { return Id(index_ - step); }
    constexpr auto operator<=>(const Id&) const = default;

private:
    uint32_t index_ = UINT32_MAX;
};

// The ids from `first` up to, but without, `last`, or the same ids backwards.
template <class Key, int step = 1>
class IdRange {
public:
    struct Iterator {
        uint32_t index;
        constexpr Key operator*() const { return Key(index); }
        constexpr void operator++() { index += step; }
        constexpr bool operator==(const Iterator&) const = default;
    };

    constexpr IdRange(Key first, Key last) : first_(first), last_(last) {}

    constexpr Iterator begin() const { return {first_.index()}; }
    constexpr Iterator end() const { return {last_.index()}; }
    constexpr uint32_t size() const { return (last_.index() - first_.index()) * step; }
    constexpr bool empty() const { return first_ == last_; }
    constexpr Key operator[](size_t i) const { return first_ + i * step; }
    constexpr IdRange<Key, -step> reversed() const { return {last_ - step, first_ - step}; }

private:
    Key first_, last_;
};

template <class Key, class T>
class IdVector : public std::vector<T> {
    using Base = std::vector<T>;

public:
    using Base::Base;

    decltype(auto) operator[](Key key) { return Base::operator[](key.index()); }
    decltype(auto) operator[](Key key) const { return Base::operator[](key.index()); }

    Key next_id() const { return Key(Base::size()); }
    IdRange<Key> ids() const { return {Key(0), next_id()}; }
    Key add(T element) {
        Base::push_back(std::move(element));
        return Key(Base::size() - 1);
    }
};

}  // namespace terac
