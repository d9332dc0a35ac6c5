#include "harness/mutation.h"

#include <algorithm>
#include <cctype>

#include "support/text.h"

namespace terac::harness {
namespace {

bool is_in_word(char letter) { return std::isalnum(static_cast<unsigned char>(letter)) || letter == '_'; }
bool is_digit(char letter) { return letter >= '0' && letter <= '9'; }

// The first run of such letters that ends after a random place; empty if there is none.
template <class Belongs>
std::string_view random_run(std::string_view text, Random& random, Belongs belongs) {
    const auto* first = std::find_if(text.begin() + random.below(text.size() + 1), text.end(), belongs);
    const auto* last = std::find_if_not(first, text.end(), belongs);
    while (first != text.begin() && belongs(first[-1])) --first;
    return {first, last};
}

std::string_view random_word(std::string_view text, Random& random) { return random_run(text, random, is_in_word); }

std::string_view random_line(std::string_view text, Random& random) {
    return random_run(text, random, [](char letter) { return letter != '\n'; });
}

// The word that follows another use of the few letters before `word`, and so is likely to be of its kind.
std::string_view like_word(std::string_view text, std::string_view word, std::string_view donor, Random& random) {
    const size_t start = word.data() - text.data(), length = std::min<size_t>(start, random.between(1, 4));
    const size_t found = donor.find(text.substr(start - length, length), random.below(donor.size() + 1));
    if (found == std::string_view::npos) return random_word(donor, random);
    const auto* first = donor.begin() + found + length;
    return {first, std::find_if_not(first, donor.end(), is_in_word)};
}

}  // namespace

std::vector<std::string_view> words_in(std::string_view text) {
    std::vector<std::string_view> words;
    for (const auto* first = text.begin(); (first = std::find_if(first, text.end(), is_in_word)) != text.end();) {
        words.emplace_back(first, std::find_if_not(first, text.end(), is_in_word));
        first += words.back().size();
    }
    return words;
}

void mutate_text(std::string& text, std::string_view other, Random& random) {
    const auto replace = [&](std::string_view part, const std::string& with) {
        text.replace(part.data() - text.data(), part.size(), with);
    };
    const std::string_view donor = random.one_in(3) ? other : text;
    const std::string_view word = random_word(text, random), line = random_line(text, random);
    const std::string_view digits = random_run(text, random, is_digit);
    switch (random.below(10)) {
    case 0: return replace(word, std::string(random_word(donor, random)));
    case 1:
    case 2:
    case 3: return replace(word, std::string(like_word(text, word, donor, random)));
    case 4: return replace(digits, concat(random.below(random.among({5, 17, 130}))));
    case 5: return replace(digits, concat(random.edgy(random.among({16, 32, 32, 64}))));
    case 6: return replace(line, "");
    case 7: return replace(line, concat(line, '\n', random_line(donor, random)));
    case 8: {
        const std::string moved = concat(line, '\n');
        replace(line, "");
        return replace(random_line(text, random).substr(0, 0), moved);
    }
    default: {  // the same word everywhere, which keeps types and names consistent
        const std::string from(word), to(like_word(text, word, donor, random));
        const std::vector<std::string_view> words = words_in(text);
        std::string changed = text;
        for (auto each = words.rbegin(); each != words.rend(); ++each)
            if (*each == from) changed.replace(each->data() - text.data(), each->size(), to);
        text = std::move(changed);
    }
    }
}

void mutate_binary(std::string& bytes, Random& random) {
    if (bytes.size() < 4) return;
    const size_t at = random.below(bytes.size()), word = size_t{random.below(bytes.size() / 4)} * 4;
    const size_t length = random.among({1, 4, 8, 16});
    switch (random.below(8)) {
    case 0:
    case 1:
    case 2: bytes[at] = static_cast<char>(bytes[at] ^ 1 << random.below(8)); break;
    case 3: bytes[at] = static_cast<char>(random.edgy(8)); break;
    case 4:
    case 5: {
        const uint64_t value = random.edgy(32);
        const unsigned order = random.among({0, 3});
        for (unsigned i = 0; i < 4; ++i) bytes[word + (i ^ order)] = static_cast<char>(value >> 8 * i);
        break;
    }
    case 6: bytes.replace(word, length, bytes.substr(at / length * length, length)); break;
    default: bytes.erase(at, length);
    }
}

}  // namespace terac::harness
