#include "support/source.h"

#include <algorithm>
#include <memory>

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

std::string Place::name() const {
    if (!source) return "terac";
    return line == 0 ? source->name() : concat(source->name(), ':', line, ':', column + 1);
}

Place Sources::locate(Position position, const Place& earlier) const {
    if (!position || position >= next_) return {};
    const Source& source = *--std::ranges::upper_bound(sources_, position, {}, &Source::whole);
    const Position first = source.at(std::to_address(source.text().begin()));
    if (position < first) return {&source};
    const Place from = earlier.source == &source && earlier.line != 0 ? earlier : Place{&source, 1};
    const std::string_view before = source.text().substr(0, position.index() - first.index());
    const std::string_view walked = before.substr(from.line_start + from.column);
    const size_t lines = std::ranges::count(walked, '\n');
    const size_t start = lines == 0 ? from.line_start : before.rfind('\n') + 1;
    return {&source, from.line + lines, start, before.size() - start};
}

std::string Sources::render(const Diagnostic& diagnostic) const {
    const Place place = locate(diagnostic.position);
    std::string shown;
    if (place.line != 0) {
        const std::string_view rest = place.source->text().substr(place.line_start);
        shown = excerpt(rest.substr(0, rest.find_first_of("\r\n")), place.column);
    }
    const char* label = diagnostic.severity == Severity::error ? ": error: " : ": warning: ";
    std::string out = concat(place.name(), label, diagnostic.message, '\n', shown);
    if (!diagnostic.note.empty()) append(out, "note: ", diagnostic.note, '\n');
    return out;
}

}  // namespace terac
