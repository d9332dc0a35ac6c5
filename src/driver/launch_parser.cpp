// Reads the text form of a launch: one item a line, each a keyword and its words.
#include <algorithm>
#include <cmath>

#include "driver/files.h"
#include "driver/launch.h"
#include "support/bits.h"
#include "support/text.h"

namespace terac::driver {
namespace {

using Kind = Argument::Kind;

// Mesa's limits, and one that keeps a mistyped count from exhausting the host.
constexpr uint32_t max_group_size = 256;
constexpr size_t max_arguments = 1024;
constexpr uint64_t max_shared_bytes = 32 << 10;
constexpr uint64_t max_buffer_bytes = 256 << 20;

// The words of one item after another. A backslash joins the next line to its own.
class Words {
public:
    explicit Words(const Source& source) : source_(source), text_(source.text()) {}

    bool next_item() {
        while (at_end() && !text_.empty()) text_.remove_prefix(1);
        return !text_.empty();
    }

    bool at_end() {
        for (bool joined = false;; text_.remove_prefix(1)) {
            if (text_.starts_with('#')) text_.remove_prefix(std::min(text_.find_first_of("\r\n"), text_.size()));
            if (text_.starts_with("\r\n")) text_.remove_prefix(1);
            if (text_.empty()) return true;
            const char letter = text_.front();
            if (letter == '\n' || letter == '\r') {
                if (!std::exchange(joined, false)) return true;
            } else if (letter == '\\') {
                joined = true;
            } else if (letter == ',') {
                // "1,5" and "1,000" may each be meant as one number.
                if (text_.size() > 1 && text_[1] >= '0' && text_[1] <= '9') {
                    fail(text_, "a comma needs a space after it, and a decimal point is a '.'");
                }
            } else if (letter != ' ' && letter != '\t') {
                return false;
            }
        }
    }

    // Empty at the end of the item.
    std::string_view peek() {
        at_end();
        return text_.substr(0, text_.find_first_of(" \t,#\\\r\n"));
    }

    std::string_view take(std::string_view what) {
        const std::string_view word = peek();
        if (word.empty()) fail(word, concat("expected ", what));
        text_.remove_prefix(word.size());
        return word;
    }

    bool accept(std::string_view word) {
        if (peek() != word) return false;
        take(word);
        return true;
    }

    Position position(std::string_view word) const { return source_.at(std::to_address(word.begin())); }
    [[noreturn]] void fail(std::string_view word, std::string message, std::string note = {}) const {
        throw Error(position(word), std::move(message), std::move(note));
    }

private:
    const Source& source_;
    std::string_view text_;
};

uint64_t splitmix64(uint64_t& state) {
    uint64_t z = state += 0x9E3779B97F4A7C15;
    z = (z ^ z >> 30) * 0xBF58476D1CE4E5B9;
    z = (z ^ z >> 27) * 0x94D049BB133111EB;
    return z ^ z >> 31;
}

class Parser {
public:
    explicit Parser(const Source& source)
        : words_(source), folder_(std::string_view(source.name()).substr(0, source.name().rfind('/') + 1)) {
        launch_.position = source.whole();
    }

    Launch parse() && {
        while (words_.next_item()) {
            parse_item(words_.take("an item"));
            if (!words_.at_end()) words_.fail(words_.peek(), concat("unexpected '", words_.peek(), "'"));
        }
        finish_grid();
        for (Argument& argument : launch_.arguments) {
            if (argument.expected) argument.expected->tolerance = launch_.tolerance;
        }
        return std::move(launch_);
    }

private:
    void parse_item(std::string_view keyword) {
        if (keyword == "buffer") return parse_buffer(add_argument(keyword, Kind::buffer));
        if (keyword == "scalar") return parse_scalar(add_argument(keyword, Kind::scalar));
        if (keyword == "shared") return parse_shared(add_argument(keyword, Kind::shared));
        if (keyword == "expect") return parse_expectation(keyword);
        if (!stated(keyword).empty()) words_.fail(keyword, concat("a second '", keyword, "' line"));
        settings_.push_back(keyword);
        if (keyword == "source") {
            launch_.source = words_.take("a name");
        } else if (keyword == "kernel") {
            launch_.kernel = words_.take("a name");
        } else if (keyword == "global") {
            parse_size(launch_.grid.global, 1);
        } else if (keyword == "local") {
            parse_size(launch_.grid.local, 1);
        } else if (keyword == "offset") {
            parse_size(launch_.grid.offset, 0);
        } else if (keyword == "tolerance") {
            parse_tolerance();
        } else {
            words_.fail(keyword, concat("unknown item '", keyword, "'"),
                        "a launch has source, kernel, global, local, offset, buffer, scalar, shared, expect and "
                        "tolerance lines");
        }
    }

    // The keyword where the launch states it; empty if it does not.
    std::string_view stated(std::string_view keyword) const {
        const auto found = std::ranges::find(settings_, keyword);
        return found == settings_.end() ? std::string_view() : *found;
    }

    uint32_t parse_count(std::string_view word, uint64_t least, uint64_t most) const {
        const std::optional<uint64_t> count = parse_element(ElementType::u64, word);
        if (!count || *count < least || *count > most) {
            words_.fail(word, concat("expected a number from ", least, " to ", most, ", not '", word, "'"));
        }
        return static_cast<uint32_t>(*count);
    }

    uint64_t take_element(ElementType type) {
        const std::string_view word = words_.take("a value");
        const std::optional<uint64_t> element = parse_element(type, word);
        if (!element) words_.fail(word, concat("'", word, "' is no value of type ", name_of(type)));
        return *element;
    }

    double take_double() { return bits_to_float(ElementType::f64, take_element(ElementType::f64)); }

    ElementType parse_type(std::string_view word) const {
        const std::optional<ElementType> type = element_type_named(word);
        if (!type) {
            words_.fail(word, concat("unknown type '", word, "'"),
                        "the types are i8, u8, i16, u16, i32, u32, i64, u64, f16, f32 and f64");
        }
        return *type;
    }

    void parse_size(Grid::Size& size, uint32_t least) {
        uint32_t axis = 0;
        do {
            size[axis++] = parse_count(words_.take("a size"), least, UINT32_MAX);
        } while (axis < 3 && !words_.at_end());
        launch_.grid.dimensions = std::max(launch_.grid.dimensions, axis);
    }

    void finish_grid() {
        Grid& grid = launch_.grid;
        if (stated("global").empty()) throw Error(launch_.position, "the launch has no 'global' line");
        const std::string_view local = stated("local");
        if (local.empty()) grid.local = default_local_size(grid.global);
        if (std::ranges::max(grid.local) > max_group_size || grid.group_size() > max_group_size) {
            words_.fail(local, concat("a work-group has at most ", max_group_size, " work-items"));
        }
        for (size_t axis = 0; axis < 3; ++axis) {
            if (grid.global[axis] % grid.local[axis] == 0) continue;
            words_.fail(local, concat("the local size ", grid.local[axis], " does not divide the global size ",
                                      grid.global[axis]));
        }
    }

    void parse_tolerance() {
        const auto take_bound = [&] {
            const std::string_view word = words_.peek();
            const double bound = take_double();
            if (!(bound >= 0)) words_.fail(word, "a tolerance is 0 or more");
            return bound;
        };
        const double first = take_bound();
        launch_.tolerance =
            words_.accept("ulp") ? Tolerance{.ulps = first} : Tolerance{.relative = first, .absolute = take_bound()};
    }

    Argument& add_argument(std::string_view keyword, Kind kind) {
        if (launch_.arguments.size() == max_arguments) words_.fail(keyword, "too many arguments");
        return launch_.arguments.emplace_back(Argument{.kind = kind, .position = words_.position(keyword)});
    }

    void parse_shared(Argument& argument) {
        argument.memory = Memory::undefined(parse_count(words_.take("a size in bytes"), 1, max_shared_bytes));
    }

    // A type may come again before any value, as for the fields of a struct.
    void parse_scalar(Argument& argument) {
        ElementType type = argument.type = parse_type(words_.take("a type"));
        Memory& memory = argument.memory;
        uint32_t alignment = 1;
        const auto grow_to = [&](uint32_t size) {
            memory.bytes.resize(size);
            memory.poison.resize(size, 0xFF);
        };
        do {
            if (element_type_named(words_.peek())) type = parse_type(words_.take("a type"));
            alignment = std::max(alignment, size_of(type));
            grow_to(align_up(memory.size(), size_of(type)));
            const uint32_t index = memory.size() / size_of(type);
            grow_to(memory.size() + size_of(type));
            set_element(memory, type, index, take_element(type));
        } while (!words_.at_end());
        grow_to(align_up(memory.size(), alignment));
    }

    void parse_buffer(Argument& argument) {
        const std::string_view shape = words_.take("TYPE[COUNT]");
        const size_t open = shape.find('[');
        if (open == std::string_view::npos || !shape.ends_with(']')) {
            words_.fail(shape, concat("expected TYPE[COUNT], not '", shape, "'"));
        }
        argument.type = parse_type(shape.substr(0, open));
        const uint32_t size = size_of(argument.type);
        const uint32_t count = parse_count(shape.substr(open + 1, shape.size() - open - 2), 1, max_buffer_bytes / size);
        buffer_bytes_ += uint64_t{count} * size;
        if (buffer_bytes_ > max_buffer_bytes) {
            words_.fail(shape, concat("the buffers hold more than ", max_buffer_bytes >> 20, " MiB together"));
        }
        argument.memory = parse_fill(argument.type, count);
    }

    void parse_expectation(std::string_view keyword) {
        if (launch_.arguments.empty() || launch_.arguments.back().kind != Kind::buffer ||
            launch_.arguments.back().expected) {
            words_.fail(keyword, "'expect' must follow the 'buffer' line that it is about");
        }
        Argument& buffer = launch_.arguments.back();
        const size_t count = buffer.memory.size() / size_of(buffer.type);
        buffer.expected = {words_.position(keyword),
                           words_.accept("unchanged") ? buffer.memory : parse_fill(buffer.type, count)};
    }

    Memory parse_fill(ElementType type, size_t count) {
        const std::string_view first = words_.peek();
        if (words_.accept("zero")) return Memory(std::vector<uint8_t>(count * size_of(type)));
        if (words_.accept("undefined")) return Memory::undefined(count * size_of(type));
        if (words_.accept("iota")) return parse_iota(type, count);
        if (words_.accept("random")) return parse_random(type, count);
        if (words_.accept("file")) return parse_file(count * size_of(type));
        const bool repeats = words_.accept("repeat");
        if (!repeats && first != "_" && !parse_element(ElementType::f64, first)) {
            words_.fail(first, "expected zero, undefined, iota, repeat, random, file or a list of values");
        }
        std::vector<std::optional<uint64_t>> values;
        do {
            values.push_back(words_.accept("_") ? std::nullopt : std::optional(take_element(type)));
        } while (!words_.at_end());
        if (!repeats && values.size() != count) {
            words_.fail(first, concat("the buffer has ", count, " elements, and the list ", values.size()));
        }
        return make_elements(type, count, [&](size_t i) { return values[i % values.size()]; });
    }

    // A relative path starts at the launch's own folder.
    Memory parse_file(size_t size) {
        const std::string_view name = words_.take("a path");
        Sources files;
        std::string_view bytes;
        try {
            bytes = read_file(files, concat(name.starts_with('/') ? "" : folder_, name)).bytes();
        } catch (const Error& error) {
            words_.fail(name, error.what());
        }
        if (bytes.size() != size)
            words_.fail(name, concat("the buffer has ", size, " bytes, and the file ", bytes.size()));
        return Memory({bytes.begin(), bytes.end()});
    }

    Memory parse_iota(ElementType type, size_t count) {
        const bool given = !words_.at_end();
        if (is_float(type)) {
            const double start = given ? take_double() : 0, step = words_.at_end() ? 1 : take_double();
            return make_elements(type, count, [&](size_t i) { return float_to_bits(type, start + step * double(i)); });
        }
        const uint64_t start = given ? take_element(type) : 0, step = words_.at_end() ? 1 : take_element(type);
        return make_elements(type, count, [&](size_t i) { return start + step * i; });
    }

    Memory parse_random(ElementType type, size_t count) {
        uint64_t state = launch_.arguments.size() - 1;
        if (is_float(type)) {
            const double low = take_double(), high = take_double();
            return make_elements(type, count, [&](size_t) {
                return float_to_bits(type, low + (high - low) * (double(splitmix64(state) >> 40) * 0x1p-24));
            });
        }
        const uint64_t mask = low_mask(8 * size_of(type)), low = take_element(type);
        const std::string_view high_word = words_.peek();
        const uint64_t high = take_element(type), sign = is_signed_integer(type) ? mask / 2 + 1 : 0;
        if ((high ^ sign) < (low ^ sign) && high < low) words_.fail(high_word, "the upper bound is below the lower");
        const uint64_t choices = ((high - low) & mask) + 1;  // 0 stands for 2^64
        return make_elements(type, count, [&](size_t) {
            const uint64_t z = splitmix64(state);
            return low + (choices == 0 ? z : z % choices);
        });
    }

    Words words_;
    std::string_view folder_;
    Launch launch_;
    std::vector<std::string_view> settings_;  // the keywords that may come only once
    uint64_t buffer_bytes_ = 0;
};

}  // namespace

Launch parse_launch(const Source& source) { return Parser(source).parse(); }

}  // namespace terac::driver
