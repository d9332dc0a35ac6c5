// Damages an input in one place, in ways that often leave enough of it whole to get past its parser.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "harness/random.h"

namespace terac::harness {

// The runs of letters, digits and '_'.
std::vector<std::string_view> words_in(std::string_view text);

// Works on words, numbers and lines. `other` is a text of the same format, to borrow from.
void mutate_text(std::string& text, std::string_view other, Random& random);
// Works on bits, on words of either byte order, and on ranges.
void mutate_binary(std::string& bytes, Random& random);

}  // namespace terac::harness
