#include "support/source.h"

#include <algorithm>

#include "support/text.h"

namespace terac {
namespace {

constexpr size_t max_excerpt = 200;

// A line too long to read, or one that would upset a terminal, is not shown.
std::string excerpt(std::string_view line, size_t column) {
    const auto is_control = [](char letter) { return letter != '\t' && static_cast<unsigned char>(letter) < ' '; };
    if (line.empty() || line.size() > max_excerpt || std::ranges::any_of(line, is_control)) return {};
    std::string indent(line.substr(0, column));
    std::ranges::replace_if(indent, [](char letter) { return letter != '\t'; }, ' ');
    return concat(line, '\n', indent, "^\n");
}

}  // namespace

Source::Source(std::string name, std::string bytes, Position start)
    : name_(std::move(name)), bytes_(std::move(bytes)), start_(start) {}

std::string_view Source::text() const {
    constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";
    return bytes().substr(bytes_.starts_with(byte_order_mark) ? byte_order_mark.size() : 0);
}

const Source& Sources::add(std::string name, std::string bytes) {
    const size_t positions = bytes.size() + 2;  // one for the whole file and one for its end
    if (positions >= UINT32_MAX - next_.index()) throw Error({}, concat("'", name, "' takes the input past 4 GiB"));
    const Position start = std::exchange(next_, next_ + positions);
    return sources_.emplace_back(std::move(name), std::move(bytes), start);
}

std::string Sources::render(const Diagnostic& diagnostic) const {
    std::string place = "terac";
    std::string shown;
    if (diagnostic.position && diagnostic.position < next_) {
        const Source& source = *--std::ranges::upper_bound(sources_, diagnostic.position, {}, &Source::whole);
        place = source.name();
        const std::string_view text = source.text();
        if (const Position first = source.at(text.data()); diagnostic.position >= first) {
            const std::string_view before = text.substr(0, diagnostic.position.index() - first.index());
            const size_t start = before.rfind('\n') + 1;
            const size_t column = before.size() - start;
            append(place, ':', std::ranges::count(before, '\n') + 1, ':', column + 1);
            shown = excerpt(text.substr(start, text.find_first_of("\r\n", start) - start), column);
        }
    }
    const char* label = diagnostic.severity == Severity::error ? ": error: " : ": warning: ";
    std::string out = concat(place, label, diagnostic.message, '\n', shown);
    if (!diagnostic.note.empty()) append(out, "note: ", diagnostic.note, '\n');
    return out;
}

}  // namespace terac
