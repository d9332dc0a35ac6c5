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

private:
    std::string name_;
    std::string bytes_;
    Position start_;
};

class Sources {
public:
    // The result lives as long as this object.
    const Source& add(std::string name, std::string bytes);

    // "file:line:column: error: message", the line itself with a caret under the column, and the note.
    std::string render(const Diagnostic& diagnostic) const;

private:
    std::deque<Source> sources_;
    Position next_{0};
};

}  // namespace terac
