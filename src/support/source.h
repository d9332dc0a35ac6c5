// The inputs of one run. They share one range of positions, so that a position alone names a file and a place in it.
#pragma once

#include <deque>
#include <string>
#include <string_view>

#include "support/error.h"

namespace terac {

class Source {
public:
    Source(std::string name, std::string bytes, Position start);

    const std::string& name() const { return name_; }
    std::string_view bytes() const { return bytes_; }
    // The bytes without a byte-order mark. A NUL follows the last one, so a scanner needs no other test for the end.
    std::string_view text() const;

    // The file as a whole, with no line.
    Position whole() const { return start_; }
    Position at(const char* letter) const { return start_ + 1 + (letter - bytes_.data()); }
    Position start_of(std::string_view part) const { return start_ + 1 + (part.data() - bytes_.data()); }

private:
    std::string name_;
    std::string bytes_;
    Position start_;
};

// A position as people name it.
struct Place {
    const Source* source = nullptr;
    size_t line = 0;        // from 1; 0 for the file as a whole
    size_t line_start = 0;  // in the source's text
    size_t column = 0;      // from 0

    // "file:line:column", or as much of it as is known.
    std::string name() const;
};

class Sources {
public:
    // The result lives as long as this object.
    const Source& add(std::string name, std::string bytes);

    // Lines are counted on from `earlier`, which is not past the position, so a sorted list takes one walk.
    Place locate(Position position, const Place& earlier = {}) const;

    // "file:line:column: error: message", the line itself with a caret under the column, and the note.
    std::string render(const Diagnostic& diagnostic) const;

private:
    std::deque<Source> sources_;
    Position next_{0};
};

}  // namespace terac
