#include "llvm/scanner.h"

#include <charconv>
#include <cstring>

#include "support/text.h"

namespace terac::llvm {
namespace {

const char* line_end(const char* letter) { return letter + std::strcspn(letter, "\r\n"); }

}  // namespace

std::string unescape(std::string_view text) {
    std::string plain;
    plain.reserve(text.size());
    for (size_t i = 0; i < text.size(); ++i) {
        const char* const digits = text.data() + i + 1;
        auto letter = static_cast<uint8_t>(text[i]);
        if (letter == '\\' && i + 1 < text.size() && *digits == '\\') {
            ++i;
        } else if (uint8_t code = 0; letter == '\\' && i + 2 < text.size() &&
                                     std::from_chars(digits, digits + 2, code, 16).ptr == digits + 2) {
            letter = code;
            i += 2;
        }
        plain += static_cast<char>(letter);
    }
    return plain;
}

void Scanner::rewind() {
    at_ = source_.text().data();
    skip_blanks();
}

void Scanner::skip_blanks() {
    for (const char* letter = at_;; letter = line_end(letter)) {
        while (*letter == ' ' || *letter == '\n' || *letter == '\t' || *letter == '\r') ++letter;
        at_ = letter;
        if (*letter != ';') return;
    }
}

bool Scanner::at_line_start() const {
    const char* letter = at_;
    while (letter != source_.text().data() && (letter[-1] == ' ' || letter[-1] == '\t')) --letter;
    return letter == source_.text().data() || letter[-1] == '\n' || letter[-1] == '\r';
}

std::string_view Scanner::name() {
    if (*at_ == '"') return string();
    const std::string_view word = peek_word();
    if (word.empty()) expected("a name");
    skip(word);
    return word;
}

std::string_view Scanner::string() {
    if (*at_ != '"') expected("a string");
    const char* const end = after_string(at_);
    const std::string_view text(at_ + 1, end - 1);
    move_to(end);
    return text;
}

uint64_t Scanner::number() {
    constexpr ptrdiff_t max_digits = 19;
    const char* letter = at_;
    uint64_t value = 0;
    while (is_digit(*letter)) value = value * 10 + (*letter++ - '0');
    if (letter == at_ || is_word_letter(*letter)) expected("a number");
    if (letter - at_ > max_digits) fail("this number is too large");
    move_to(letter);
    return value;
}

const char* Scanner::after_string(const char* quote) const {
    const char* const end = std::strchr(quote + 1, '"');
    if (end == nullptr) throw Error(position(quote), "this string never ends");
    return end + 1;
}

const char* Scanner::after_group(const char* bracket) const {
    const char stops[] = {*bracket, *bracket == '(' ? ')' : *bracket == '[' ? ']' : '}', '"', ';', '\0'};
    const char* letter = bracket + 1;
    for (size_t depth = 1; depth != 0;) {
        letter += std::strcspn(letter, stops);
        switch (*letter) {
        case '\0': throw Error(position(bracket), concat("this '", *bracket, "' is never closed"));
        case '"': letter = after_string(letter); break;
        case ';': letter = line_end(letter); break;
        default: depth = *letter++ == *bracket ? depth + 1 : depth - 1;
        }
    }
    return letter;
}

void Scanner::skip_group() { move_to(after_group(at_)); }

void Scanner::skip_to(const char* stops) {
    for (const char* letter = at_;;) {
        letter += std::strcspn(letter, stops);
        switch (*letter) {
        case '(':
        case '[':
        case '{': letter = after_group(letter); break;
        case '"': letter = after_string(letter); break;
        case ';': letter = line_end(letter); break;
        default: return move_to(letter);
        }
    }
}

void Scanner::expected(std::string_view what) const {
    constexpr size_t max_shown = 40;
    if (at_end()) fail(concat("expected ", what, ", but the text ends here"));
    if (*at_ <= ' ' || *at_ > '~') fail(concat("expected ", what, ", not the byte ", Hex{uint8_t(*at_), 2}));
    const std::string_view found = is_word_letter(*at_) ? peek_word().substr(0, max_shown) : std::string_view(at_, 1);
    fail(concat("expected ", what, ", not '", found, '\''));
}

void Scanner::missing(std::string_view token) const { expected(concat('\'', token, '\'')); }

}  // namespace terac::llvm
