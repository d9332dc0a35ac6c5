// A cursor in LLVM's text. It makes no tokens: the parser asks for what it expects, and a wrong guess costs one letter.
// Between calls the cursor rests on the start of a token or on the NUL that ends the text.
#pragma once

#include <array>
#include <string>
#include <string_view>

#include "support/source.h"

namespace terac::llvm {

constexpr bool is_digit(char letter) { return letter >= '0' && letter <= '9'; }
constexpr bool is_lower(char letter) { return letter >= 'a' && letter <= 'z'; }

inline constexpr auto word_letters = [] {
    std::array<bool, 256> table{};
    for (const char letter : std::string_view("abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_.$-"))
        table[letter] = true;
    return table;
}();

constexpr bool is_word_letter(char letter) { return word_letters[static_cast<unsigned char>(letter)]; }

// What the escapes of a quoted name or string stand for.
std::string unescape(std::string_view text);

class Scanner {
public:
    explicit Scanner(const Source& source) : source_(source) { rewind(); }

    const Source& source() const { return source_; }
    const char* at() const { return at_; }
    char peek() const { return *at_; }
    // Not at the end.
    char peek_second() const { return at_[1]; }
    bool at_end() const { return at_ == source_.bytes().data() + source_.bytes().size(); }
    bool at_line_start() const;
    Position position() const { return source_.at(at_); }
    Position position(std::string_view name) const { return name.empty() ? position() : source_.at(&name.front()); }
    Position position(const char* letter) const { return source_.at(letter); }

    // To the first token from `letter` on.
    void move_to(const char* letter) {
        at_ = letter + (*letter == ' ');
        if (*at_ <= ' ' || *at_ == ';') skip_blanks();
    }

    bool accept(char mark) {
        if (*at_ != mark) return false;
        move_to(at_ + 1);
        return true;
    }
    bool is_at(std::string_view word) const {
        for (size_t i = 0; i < word.size(); ++i)
            if (at_[i] != word[i]) return false;
        return !is_word_letter(at_[word.size()]);
    }
    bool accept(std::string_view word) {
        if (!is_at(word)) return false;
        move_to(at_ + word.size());
        return true;
    }
    void expect(char mark) {
        if (!accept(mark)) missing({&mark, 1});
    }
    void expect(std::string_view word) {
        if (!accept(word)) missing(word);
    }

    // Empty if no word is here.
    std::string_view peek_word() const {
        const char* end = at_;
        while (is_word_letter(*end)) ++end;
        return {at_, end};
    }
    void skip(std::string_view word) { move_to(word.data() + word.size()); }
    // A word or a quoted string, with its escapes.
    std::string_view name();
    std::string_view string();
    // Unsigned and decimal.
    uint64_t number();

    // These pass over text without reading it, as fast as the library searches. A group is a bracket and its match.
    void skip_group();
    // To the next of `stops` that is outside every group, or to the end. `stops` opens with the brackets and quotes.
    void skip_to(const char* stops);
    void skip_line() { skip_to("([{\";\r\n"); }

    [[noreturn]] void fail(const std::string& message) const { throw Error(position(), message); }
    [[noreturn]] void expected(std::string_view what) const;

private:
    void rewind();
    void skip_blanks();
    const char* after_string(const char* quote) const;
    const char* after_group(const char* bracket) const;
    [[noreturn]] void missing(std::string_view token) const;

    const Source& source_;
    const char* at_ = nullptr;
};

}  // namespace terac::llvm
