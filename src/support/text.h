// Building strings. Nothing here touches iostreams, whose start-up would cost more than compiling a small kernel.
#pragma once

#include <concepts>
#include <cstdint>
#include <initializer_list>
#include <string>
#include <string_view>

namespace terac {

// Prints as 0x and at least `digits` upper-case digits.
struct Hex {
    uint64_t value;
    unsigned digits = 1;
};

void append_part(std::string& out, std::string_view text);
inline void append_part(std::string& out, char letter) { out += letter; }
void append_part(std::string& out, Hex number);
void append_part(std::string& out, int64_t number);
void append_part(std::string& out, uint64_t number);
// The shortest digits that read back as the same number.
void append_part(std::string& out, float number);
void append_part(std::string& out, double number);

template <std::integral Integer>
void append_part(std::string& out, Integer number) {
    append_part(out, std::conditional_t<std::signed_integral<Integer>, int64_t, uint64_t>{number});
}

template <class... Parts>
void append(std::string& out, const Parts&... parts) {
    (append_part(out, parts), ...);
}

// Refers to anything that `append` takes. With it, each of the many messages costs a few words of code and not a
// function of its own.
class TextPart {
public:
    template <class Part>
    explicit TextPart(const Part& part)
        : part_(static_cast<const void*>(&part)),
          append_([](std::string& out, const void* erased) { append_part(out, *static_cast<const Part*>(erased)); }) {}
    explicit TextPart(const char* text)
        : part_(text),
          append_([](std::string& out, const void* erased) { append_part(out, static_cast<const char*>(erased)); }) {}

    static std::string join(std::initializer_list<TextPart> parts);

private:
    const void* part_;
    void (*append_)(std::string&, const void*);
};

template <class... Parts>
std::string concat(const Parts&... parts) {
    return TextPart::join({TextPart(parts)...});
}

}  // namespace terac
