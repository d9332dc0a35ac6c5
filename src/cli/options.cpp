#include "cli/options.h"

#include <algorithm>
#include <charconv>

#include "mc/scanner.h"
#include "support/text.h"

namespace terac::cli {
namespace {

// What an option was given, and the ways to read it.
struct Value {
    std::string_view option;
    std::string_view text;

    [[noreturn]] void refuse(std::string_view wanted) const {
        throw UsageError{concat(option, " takes ", wanted, ", not '", text, "'")};
    }

    unsigned number(unsigned least, unsigned most) const {
        unsigned number = 0;
        const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
        if (error != std::errc{} || end != text.data() + text.size() || number < least || number > most) {
            refuse(concat("a number from ", least, " to ", most));
        }
        return number;
    }

    // The enumerators are in the order of the words.
    template <class Enum>
    Enum choice(const std::vector<std::string_view>& words) const {
        const auto word = std::ranges::find(words, text);
        if (word != words.end()) return static_cast<Enum>(word - words.begin());
        std::string list;
        for (const std::string_view other : words) append(list, list.empty() ? "one of " : ", ", other);
        refuse(list);
    }

    // Adds each of some of the words, with commas between them.
    void choices(const std::vector<std::string_view>& words, std::vector<std::string_view>& chosen) const {
        for (size_t start = 0; start <= text.size();) {
            const Value item{option, text.substr(start, text.find(',', start) - start)};
            chosen.push_back(words[item.choice<size_t>(words)]);
            start += item.text.size() + 1;
        }
    }

    const isa::Chip* chip() const {
        if (const isa::Chip* chip = isa::find_chip(text)) return chip;
        std::string list;
        for (const isa::Chip& chip : isa::chips()) append(list, list.empty() ? "one of " : ", ", chip.name);
        refuse(list);
    }

    std::string_view identifier() const {
        if (!mc::starts_word(text[0]) || !std::ranges::all_of(text, mc::continues_word)) refuse("a name that C allows");
        return text;
    }

    void require_r600() const {
        if (text != "r600" && !text.starts_with("r600-")) refuse("r600");
    }
};

struct Option {
    std::string_view name;
    std::string_view value;  // empty for a flag
    OptionGroup group;
    std::string_view help;
    void (*apply)(Options&, const Value&);
};

// clang-format off
constexpr Option option_table[] = {
    {"-o", " FILE", output_options, "where the output goes; - is standard output",
     [](Options& o, const Value& v) { o.output = v.text; }},
    {"-mcpu", "=CHIP", common_options, "cedar to cayman, by llc's or Mesa's name; else the input's own, else cypress",
     [](Options& o, const Value& v) { o.chip = v.chip(); }},
    {"-filetype", "=TYPE", file_type_options, "obj, asm, tir, gsh, c or null; else by the output's extension, else obj",
     [](Options& o, const Value& v) { o.file_type = v.choice<FileType>({"obj", "asm", "tir", "null", "gsh", "c"}); }},
    {"--vsh", "=FILE", pair_options, "the vertex shader: a listing, .tir, LLVM IR, an object or a .gsh file",
     [](Options& o, const Value& v) { o.vertex_shader = v.text; }},
    {"--psh", "=FILE", pair_options, "the pixel shader",
     [](Options& o, const Value& v) { o.pixel_shader = v.text; }},
    {"--align", "", gsh_options, "put each program of a .gsh file at a multiple of 512 bytes",
     [](Options& o, const Value&) { o.aligned = true; }},
    {"--array", "=NAME", gsh_options, "write the .gsh file as a C array of this name",
     [](Options& o, const Value& v) { o.array_name = v.identifier(); }},
    {"-O", "N", compiler_options, "how hard to optimise, from 0 to 3; 2 by default",
     [](Options& o, const Value& v) { o.compiler.level = v.number(0, 3); }},
    {"--max-work-group", "=N", compiler_options, "the most work-items that a group may be given; 256 by default",
     [](Options& o, const Value& v) { o.compiler.max_work_group = v.number(1, isa::default_max_work_group); }},
    {"--max-gprs", "=N", compiler_options, "the most registers that a kernel may use",
     [](Options& o, const Value& v) { o.compiler.max_gprs = v.number(driver::min_max_gprs, isa::safe_gprs); }},
    {"--loop-factor", "=N", compiler_options, "vectorize loops by 1, 2, 4 or 8 where that is safe, whatever it costs",
     [](Options& o, const Value& v) { o.compiler.loop_factor = 1U << v.choice<unsigned>({"1", "2", "4", "8"}); }},
    {"--sched", "=END", compiler_options, "schedule from the top, the bottom or both; both by default",
     [](Options& o, const Value& v) { o.compiler.direction = v.choice<codegen::Direction>({"top", "bottom", "both"}); }},
    {"--trace-sched", "", compiler_options, "print the scheduler's four queues and the reason for each pick",
     [](Options& o, const Value&) { o.compiler.trace_schedule = true; }},
    {"--print-after", "=PASS", compiler_options, "print each kernel's IR after this pass",
     [](Options& o, const Value& v) { o.compiler.print_after = driver::pass_names()[v.choice<size_t>(driver::pass_names())]; }},
    {"--disable", "=PASS,...", compiler_options, "leave out these optional passes",
     [](Options& o, const Value& v) { v.choices(driver::optional_pass_names(), o.compiler.disabled); }},
    {"--remarks", "", compiler_options, "say what was done with each loop and bundle, or why not",
     [](Options& o, const Value&) { o.remarks = true; }},
    {"--time-passes", "", compiler_options, "print the CPU time of each pass and step",
     [](Options& o, const Value&) { o.time_passes = true; }},
    {"--verify", "", compiler_options, "verify the IR after every pass",
     [](Options& o, const Value&) { o.compiler.verify = true; }},
    {"--json", "", json_options, "print JSON",
     [](Options& o, const Value&) { o.json = true; }},
    {"--interpret", "", run_options, "run the IR itself instead of compiled code",
     [](Options& o, const Value&) { o.interpret = true; }},
    {"--out", " DIR", run_options, "write each buffer to DIR/INDEX.bin",
     [](Options& o, const Value& v) { o.buffer_folder = v.text; }},
    {"--approximate", "=HOW", run_options, "nearest, or up to 1 ulp off: low, high or mixed",
     [](Options& o, const Value& v) {
         o.simulator.approximation = v.choice<sim::Approximation>({"nearest", "low", "high", "mixed"});
     }},
    {"--max-steps", "=N", run_options, "the groups and CF instructions after which a wavefront is a runaway",
     [](Options& o, const Value& v) { o.simulator.max_steps = v.number(1, UINT32_MAX); }},
    {"-mtriple", "=r600...", common_options, "accepted, as llc needs it",
     [](Options&, const Value& v) { v.require_r600(); }},
    {"-march", "=r600", common_options, "the same",
     [](Options&, const Value& v) { v.require_r600(); }},
    {"--help", "", common_options, "print this",
     [](Options& o, const Value&) { o.help = true; }},
    {"--version", "", common_options, "print the version",
     [](Options& o, const Value&) { o.version = true; }},
};
// clang-format on

std::string_view without_dashes(std::string_view word) { return word.substr(word.starts_with("--") ? 2 : 1); }

struct Spelling {
    std::string_view name;
    std::optional<std::string_view> value;
};

Spelling split(std::string_view word) {
    const std::string_view rest = without_dashes(word);
    if (const size_t equals = rest.find('='); equals != std::string_view::npos) {
        return {rest.substr(0, equals), rest.substr(equals + 1)};
    }
    if (rest.starts_with('O') && rest.size() > 1) return {"O", rest.substr(1)};
    return {rest == "h" ? "help" : rest};
}

}  // namespace

Options parse_options(std::span<const std::string_view> words, unsigned groups) {
    Options options;
    for (auto word = words.begin(); word != words.end(); ++word) {
        if (*word == "--") {
            options.operands.insert(options.operands.end(), word + 1, words.end());
            break;
        }
        if (!word->starts_with('-') || *word == "-") {
            options.operands.emplace_back(*word);
            continue;
        }
        auto [name, value] = split(*word);
        const Option* option =
            std::ranges::find(option_table, name, [](auto& row) { return without_dashes(row.name); });
        if (option == std::end(option_table)) throw UsageError{concat("unknown option '", *word, "'")};
        if (!(option->group & groups)) throw UsageError{concat(option->name, " does not apply to this command")};
        if (option->value.empty()) {
            if (value) throw UsageError{concat(option->name, " takes no value")};
        } else {
            if (!value && word + 1 != words.end()) value = *++word;
            if (!value || value->empty()) throw UsageError{concat(option->name, " needs a value")};
        }
        option->apply(options, {option->name, value.value_or("")});
    }
    return options;
}

std::string describe_options(unsigned groups) {
    constexpr size_t column = 22;
    std::string out;
    for (const Option& option : option_table) {
        if (!(option.group & groups)) continue;
        const std::string head = concat("  ", option.name, option.value);
        append(out, head, std::string(column - head.size(), ' '), option.help, '\n');
    }
    return out;
}

}  // namespace terac::cli
