// The directives of a listing, and the making of its object.
//
// A listing is a row of parts, each a kernel or some data, which lie in `.text` in that order. A kernel is checked,
// laid out and encoded as soon as it ends, so every earlier label is a plain number. Only a kernel whose literals name
// later labels is kept, to be encoded once all is read.
#include "mc/assembler.h"

#include <algorithm>
#include <unordered_set>

#include "isa/usage.h"
#include "mc/encoder.h"
#include "mc/gfd.h"
#include "mc/gx2_settings.h"
#include "mc/interface.h"
#include "mc/parse_program.h"
#include "support/bits.h"
#include "support/nearest.h"

namespace terac::mc {
namespace {

using namespace isa;

constexpr size_t max_text_bytes = size_t{1} << 28;

// What a kernel's directives say of its config record. The rest is worked out from its program.
struct Declarations {
    std::optional<uint32_t> gprs, stack_size, lds_bytes, scratch_bytes;
    Services services;
    bool is_used = false;
};

std::vector<Position> positions_of(const Program& program) {
    std::vector<Position> positions;
    for (const CfInst& inst : program.cf) {
        positions.push_back(inst.position);
        const bool is_alu = info(inst.op).form == CfForm::alu;
        for (uint32_t i = inst.body.first; i < inst.body.first + inst.body.count; ++i) {
            positions.push_back(is_alu ? program.alu[program.groups[i].insts.first].position
                                       : program.fetches[i].position);
        }
    }
    return positions;
}

class Assembler {
public:
    Assembler(const Source& listing, const Chip* chip, Stage stage, Vintage vintage, Diagnostics& diagnostics)
        : listing_(listing),
          scanner_(listing),
          diagnostics_(diagnostics),
          chip_is_forced_(chip != nullptr),
          implied_stage_(stage),
          vintage_(vintage) {
        object_.position = listing.whole();
        if (stage != Stage::kernel) object_.chip = &wii_u_chip();
        if (chip) object_.chip = chip;
    }

    // Empty after an error that ends the reading.
    Object assemble() {
        try {
            read_listing();
            return std::move(object_);
        } catch (const Error& error) {
            diagnostics_.push_back(error.diagnostic());
            return {.chip = object_.chip};
        }
    }

private:
    void read_listing() {
        if (scanner_.at_end()) throw Error(object_.position, "the listing is empty");
        while (!scanner_.at_end()) {
            if (scanner_.peek() == '.') {
                parse_directive();
            } else if (part_ == Part::data) {
                parse_data_label();
            } else {
                if (part_ == Part::none) open_implied(scanner_.position());
                if (!program_) scanner_.fail("instructions after data need a .kernel");
                program_->parse_statement();
            }
        }
        directive_ = scanner_.position();
        close_part();
        if (const auto late = scanner_.take_settings(directive_);
            !late.empty() && !object_.functions.empty() && object_.functions.back().header)
            throw Error(listing_.start_of(late[0]), "a setting must come before the shader's data");

        apply_fixups();
        check_loadable(object_, diagnostics_);
    }

    enum class Part : uint8_t { none, kernel, data };

    struct Directive {
        std::string_view name;
        void (*parse)(Assembler&);
    };

    struct DataFixup {
        size_t offset;
        unsigned size;
        Value value;
    };

    struct WaitingKernel {
        size_t function;
        ParsedProgram parsed;
    };

    void parse_directive() {
        // clang-format off
        static constexpr Directive directives[] = {
            {"chip",           [](Assembler& a) { a.parse_chip(); }},
            {"set",            [](Assembler& a) { a.parse_constant(); }},
            {"kernel",         [](Assembler& a) { a.open_kernel(a.scanner_.name(), a.directive_); }},
            {"vertex",         [](Assembler& a) { a.open_kernel(a.scanner_.name(), a.directive_, Stage::vertex); }},
            {"pixel",          [](Assembler& a) { a.open_kernel(a.scanner_.name(), a.directive_, Stage::pixel); }},
            {"data",           [](Assembler& a) { a.open_data(); }},
            {"binding",        [](Assembler& a) { a.parse_binding(); }},
            {"reloc",          [](Assembler& a) { a.parse_relocation(); }},
            {"arg",            [](Assembler& a) { a.parse_argument(); }},
            {"max_work_group", [](Assembler& a) { a.signature().max_work_group = a.scanner_.integer(); }},
            {"local_size",     [](Assembler& a) { a.parse_local_size(); }},
            {"gprs",           [](Assembler& a) { a.declared().gprs = a.scanner_.integer(UINT8_MAX); }},
            {"stack",          [](Assembler& a) { a.declared().stack_size = a.scanner_.integer(UINT8_MAX); }},
            {"lds",            [](Assembler& a) { a.declared().lds_bytes = a.scanner_.integer(UINT32_MAX - 3); }},
            {"scratch",        [](Assembler& a) { a.declared().scratch_bytes = a.scanner_.integer(UINT32_MAX - 3); }},
            {"service",        [](Assembler& a) { a.parse_service(); }},
            {"config",         [](Assembler& a) { a.parse_config_pair(); }},
            {"byte",           [](Assembler& a) { a.parse_numbers(1, false); }},
            {"short",          [](Assembler& a) { a.parse_numbers(2, false); }},
            {"word",           [](Assembler& a) { a.parse_numbers(4, false); }},
            {"float",          [](Assembler& a) { a.parse_numbers(4, true); }},
            {"zero",           [](Assembler& a) { a.start_data(); a.grow(a.scanner_.integer()); }},
            {"align",          [](Assembler& a) { a.parse_alignment(); }},
        };
        // clang-format on
        directive_ = scanner_.position();
        const std::string_view word = scanner_.peek_word(1);
        const auto* directive =
            std::ranges::find_if(directives, [&](const Directive& row) { return spells(word, row.name); });
        const std::optional<ItemKind> item = item_kind_named(word);
        if (directive == std::end(directives) && !item)
            throw Error(directive_, concat("there is no directive .", word),
                        did_you_mean(word, directives, &Directive::name));
        scanner_.skip(1 + word.size());
        item ? parse_interface_item(*item) : directive->parse(*this);

        if (scanner_.on_same_line() && !scanner_.at_end()) scanner_.expected("the end of the line");
    }

    [[noreturn]] void refuse(std::string message) const { throw Error(directive_, std::move(message)); }

    void parse_chip() {
        if (part_ != Part::none) refuse(".chip must come before any code or data");
        std::string name(scanner_.peek_word());
        for (char& letter : name)
            letter = static_cast<char>(letter >= 'A' && letter <= 'Z' ? letter - 'A' + 'a' : letter);
        const Chip* chip = find_chip(name);
        if (!chip) scanner_.expected("a chip such as cypress or cayman", did_you_mean(name, chips(), &Chip::name));
        scanner_.skip(name.size());
        if (!chip_is_forced_) object_.chip = chip;
    }

    std::string_view new_name() {
        if (is_source_word(scanner_.peek_word())) scanner_.fail("'", scanner_.peek_word(), "' names a register");
        return scanner_.word("a name");
    }

    void parse_constant() {
        const std::string_view name = new_name();
        scanner_.expect(',');
        scanner_.define(name, scanner_.expression());
    }

    uint32_t here() const { return static_cast<uint32_t>(object_.text.size()); }

    void parse_data_label() {
        const Position position = scanner_.position();
        if (scanner_.peek(scanner_.peek_word().size()) != ':' || !at_label(scanner_))
            scanner_.fail("instructions after data need a .kernel");
        scanner_.define(new_name(), {Value::Form::hex, here(), {}, position});
        scanner_.expect(':');
    }

    void claim(const std::string& name, Position position) {
        if (name.empty()) throw Error(position, "the name is empty");
        if (!symbol_names_.insert(name).second) throw Error(position, concat("'", name, "' is already defined"));
    }

    void open_kernel(std::string name, Position position, Stage stage = Stage::kernel) {
        close_part();
        claim(name, position);
        grow(align_up(here(), program_alignment) - here());
        object_.functions.push_back({{std::move(name), here(), 0, Binding::global}});
        object_.functions.back().stage = stage;
        symbol_ = &object_.functions.back();
        program_.emplace(scanner_, *object_.chip, diagnostics_, vintage_);
        declarations_ = {};
        is_implied_ = false;
        kernel_position_ = position;
        part_ = Part::kernel;
    }

    void open_implied(Position position) {
        open_kernel(implied_stage_ == Stage::kernel ? "main" : concat(spelling::stage_of(implied_stage_)), position,
                    implied_stage_);
        is_implied_ = true;
    }

    void open_data() {
        close_part();
        part_ = Part::data;
        if (!scanner_.on_same_line() || scanner_.at_end()) return;
        const std::string_view word = scanner_.peek_word();
        std::string name = scanner_.name();
        if (scanner_.on_same_line() && scanner_.accept("ALIGN")) align(scanner_.argument(max_text_bytes));
        symbol_ = &object_.variables.emplace_back(Symbol{std::move(name), here()});
        claim(symbol_->name, directive_);
        if (symbol_->name == word) scanner_.define(word, {Value::Form::hex, here(), {}, directive_});
    }

    void close_part() {
        if (program_) close_program();
        if (symbol_) symbol_->size = here() - symbol_->offset;
        symbol_ = nullptr;
    }

    void close_program() {
        Function& function = object_.functions.back();
        const Chip& chip = *object_.chip;
        ParsedProgram parsed = program_->finish();
        program_.reset();
        apply_settings(function, parsed.program);
        if (function.config.empty()) {
            function.config = config_of(resources_for(parsed.program, function.stage), chip, function.stage,
                                        function.interface.kills);
        }
        take_stage_from_config(function);
        if (parsed.program.cf.empty()) {
            diagnostics_.push_back({Severity::warning, kernel_position_,
                                    concat("'", function.name, "' has no instructions, so nothing checks it")});
            return;
        }
        const size_t known = diagnostics_.size();
        check_function(parsed.program, function, chip, kernel_position_, diagnostics_);
        // The encoder would only repeat what the checker has said.
        if (std::ranges::count(std::span(diagnostics_).subspan(known), Severity::error, &Diagnostic::severity)) return;
        function.positions = positions_of(parsed.program);
        grow(lay_out(parsed.program, chip));
        if (parsed.fixups.empty()) return encode_function(function, parsed.program);
        waiting_kernels_.push_back({object_.functions.size() - 1, std::move(parsed)});
    }

    // A Wii U shader has a header of its own, unless it declares its interface.
    void apply_settings(Function& function, const Program& program) {
        const std::vector<std::string_view> settings = scanner_.take_settings(directive_);
        if (function.stage == Stage::kernel || object_.chip != &wii_u_chip()) return;
        const bool is_declared = function.interface != shader::Interface{} || !function.config.empty();
        if (settings.empty() && (is_declared || !is_implied_)) return;
        if (is_declared)
            throw Error(listing_.start_of(settings[0]),
                        "a shader has either settings, or directives for its interface");
        adopt_header(function, gx2::apply_settings(
                                   gx2::header_of_code(function.stage, program, resources_for(program, function.stage)),
                                   settings, listing_, diagnostics_));
    }

    Resources resources_for(const Program& program, Stage stage) const {
        const Services used = used_services(program, stage), stated = declarations_.services;
        return {
            .gprs = declarations_.gprs.value_or(used_gprs(program, stage)),
            .stack_size = declarations_.stack_size.value_or(
                std::min<unsigned>(used_stack_size(program, *object_.chip), UINT8_MAX)),
            .lds_bytes = declarations_.lds_bytes.value_or(0),
            .scratch_bytes = declarations_.scratch_bytes.value_or(used_scratch_bytes(program)),
            .services = {used.return_buffer || stated.return_buffer, used.uncached_reads || stated.uncached_reads,
                         used.images || stated.images},
        };
    }

    void encode_function(const Function& function, const Program& program) {
        encode(program, *object_.chip, std::span(object_.text).subspan(function.offset));
    }

    // A listing with one kernel may leave out .kernel.
    Function& kernel() {
        if (part_ == Part::none) open_implied(directive_);
        if (!program_) refuse("this directive belongs in a .kernel, before any data");
        return object_.functions.back();
    }

    void parse_interface_item(ItemKind kind) {
        if (kernel().stage == Stage::kernel) refuse("this directive belongs in a .vertex or a .pixel");
        add_item(kernel().interface, parse_item(scanner_, kind));
    }

    Signature& signature() {
        if (kernel().stage != Stage::kernel) refuse("a shader has no arguments and no work-group");
        std::optional<Signature>& signature = kernel().signature;
        return signature ? *signature : signature.emplace();
    }

    Declarations& declared() {
        if (!kernel().config.empty()) refuse("a kernel with .config states all its resources there");
        declarations_.is_used = true;
        return declarations_;
    }

    void parse_local_size() {
        for (unsigned axis = 0; uint32_t& size : signature().local_size) {
            if (axis++ != 0) scanner_.expect(',');
            size = scanner_.integer();
        }
    }

    void parse_service() {
        constexpr std::string_view names[] = {"return_buffer", "uncached_reads", "images"};
        Services& services = declared().services;
        *std::array{&services.return_buffer, &services.uncached_reads, &services.images}[scanner_.choice(names)] = true;
    }

    void parse_config_pair() {
        Config& config = kernel().config;
        if (declarations_.is_used) refuse("a kernel with .config states all its resources there");
        ConfigPair pair{scanner_.integer(), 0};
        scanner_.expect(',');
        pair.value = scanner_.integer();
        if (starts_config(pair) != config.empty())
            refuse("the first .config, and no other, sets the GPR count: 0x0288D4 for a kernel");
        config.push_back(pair);
    }

    void parse_argument() {
        std::vector<Argument>& arguments = signature().arguments;
        Argument argument{scanner_.name(), static_cast<ArgumentKind>(scanner_.choice(spelling::argument_kinds)), 0, 4};
        argument.size = argument_size(argument.kind);
        std::optional<uint32_t> offset, alignment;
        while (scanner_.on_same_line() && !scanner_.at_end()) {
            constexpr std::string_view properties[] = {"OFFSET", "ALIGN", "SIZE"};
            const unsigned property = scanner_.choice(properties);
            const uint32_t value = scanner_.argument();
            if (property == 0) offset = value;
            if (property == 1) alignment = value;
            if (property == 2) argument.size = value;
        }
        // The lowest set bit of the size suits scalars and vectors alike.
        argument.alignment = alignment.value_or(std::max(argument.size & -argument.size, 1U));
        const uint32_t step = argument.kind == ArgumentKind::value ? std::max(argument.alignment, 1U) : 4;
        const uint32_t used =
            arguments.empty() ? 0 : arguments.back().offset + arguments.back().size - first_argument_offset;
        argument.offset = offset.value_or(first_argument_offset + align_up(used, step));
        arguments.push_back(std::move(argument));
    }

    void parse_binding() {
        if (!symbol_) refuse(".binding belongs in a .kernel, or in .data with a name");
        symbol_->binding = static_cast<Binding>(scanner_.choice(spelling::bindings));
    }

    void parse_relocation() {
        const uint32_t offset = scanner_.integer();
        scanner_.expect(',');
        object_.relocations.push_back({offset, scanner_.name()});
        if (object_.relocations.back().symbol.empty()) refuse("the name is empty");
        if (!furthest_relocation_.position || offset > furthest_relocation_.number) {
            furthest_relocation_ = {.number = offset, .position = directive_};
        }
    }

    void grow(size_t bytes) {
        if (here() + bytes > max_text_bytes) refuse("the code and data are larger than 256 MiB");
        object_.text.resize(here() + bytes);
    }

    // Data may also follow a kernel's instructions, and then counts in its size.
    void start_data() {
        if (part_ == Part::none) part_ = Part::data;
        if (program_) close_program();
    }

    void align(uint32_t alignment) {
        if (!std::has_single_bit(alignment)) refuse("an alignment is a power of 2");
        grow(align_up(here(), alignment) - here());
    }

    void parse_alignment() {
        start_data();
        const uint32_t start = here();
        align(scanner_.integer(max_text_bytes));
        if (symbol_ && symbol_->offset == start && here() != start)
            refuse("to align a symbol, write .data NAME ALIGN(n)");
        const uint32_t fill = scanner_.accept_on_line(',') ? scanner_.integer() : 0;
        for (uint32_t at = align_up(start, 4); at < here(); at += 4) store_word(&object_.text[at], fill);
    }

    void parse_numbers(unsigned size, bool as_floats) {
        start_data();
        do {
            const Value value = scanner_.expression();
            const DataFixup number{here(), size, as_floats ? value.as_real() : value};
            grow(size);
            value.symbol.empty() ? store(number) : data_fixups_.push_back(number);
        } while (scanner_.accept_on_line(','));
    }

    void store(const DataFixup& number) {
        const auto& [offset, size, value] = number;
        if (value.number >= int64_t{1} << 8 * size || value.number < -(int64_t{1} << (8 * size - 1))) {
            throw Error(value.position, concat("the value does not fit ", 8 * size, " bits"));
        }
        for (unsigned i = 0; i < size; ++i) object_.text[offset + i] = static_cast<uint8_t>(value.bits() >> 8 * i);
    }

    void apply_fixups() {
        for (const auto& [offset, size, value] : data_fixups_) store({offset, size, scanner_.resolve(value)});
        for (auto& [function, parsed] : waiting_kernels_) {
            for (const auto& [group, channel, value] : parsed.fixups) {
                parsed.program.groups[group].literals[channel] = scanner_.resolve(value).bits();
            }
            encode_function(object_.functions[function], parsed.program);
        }
        if (furthest_relocation_.position && furthest_relocation_.number + 4 > here() && !first_error(diagnostics_)) {
            throw Error(furthest_relocation_.position, "the relocation lies outside the code and data");
        }
    }

    const Source& listing_;
    Scanner scanner_;
    Diagnostics& diagnostics_;
    bool chip_is_forced_;
    Stage implied_stage_;
    Vintage vintage_;
    Object object_;
    std::unordered_set<std::string> symbol_names_;
    std::vector<DataFixup> data_fixups_;
    std::vector<WaitingKernel> waiting_kernels_;
    Value furthest_relocation_;
    Position directive_;  // the last one

    // The part in hand.
    Part part_ = Part::none;
    bool is_implied_ = false;
    Symbol* symbol_ = nullptr;
    Position kernel_position_;
    std::optional<ProgramParser> program_;
    Declarations declarations_;
};

}  // namespace

Object assemble(const Source& listing, const Chip* chip, Diagnostics& diagnostics, Stage stage) {
    Diagnostics found;
    Object object = Assembler(listing, chip, stage, Vintage::current, found).assemble();
    if (first_error(found) && follows_latte(*object.chip)) {
        Diagnostics found_early;
        Object early = Assembler(listing, chip, stage, Vintage::early, found_early).assemble();
        if (!first_error(found_early)) {
            object = std::move(early);
            found = std::move(found_early);
        }
    }
    diagnostics.insert(diagnostics.end(), found.begin(), found.end());
    return object;
}

}  // namespace terac::mc
