// Vertex fetches from the buffers that a kernel's loader binds and from a shader's blocks, and reads of scratch.
#include "sim/wavefront.h"
#include "support/half.h"

namespace terac::sim {
namespace {

using isa::Fetch;
using Components = std::array<Word, isa::channel_count>;

constexpr Components no_components = {poison_word, poison_word, poison_word, poison_word};

struct Format {
    uint8_t code;
    uint8_t component_size;
    uint8_t components;
    bool is_float;

    unsigned size() const { return unsigned{component_size} * components; }
};

constexpr Format formats[] = {
    {1, 1, 1, false},  {7, 1, 2, false},  {26, 1, 4, false},                     // bytes
    {5, 2, 1, false},  {15, 2, 2, false}, {31, 2, 4, false},                     // shorts
    {6, 2, 1, true},   {16, 2, 2, true},  {32, 2, 4, true},                      // halves
    {13, 4, 1, false}, {29, 4, 2, false}, {47, 4, 3, false}, {34, 4, 4, false},  // dwords
    {14, 4, 1, true},  {30, 4, 2, true},  {48, 4, 3, true},  {35, 4, 4, true},   // floats
};

const Format& format_of(const Wavefront& wave, const Fetch& fetch) {
    // The resource of a block says that it holds four words to a row.
    if (fetch.use_const_fields) return formats[std::size(formats) - 1];
    const auto code = static_cast<uint8_t>(fetch.format);
    const Format* format = std::ranges::find(formats, code, &Format::code);
    if (format == std::end(formats)) wave.unsupported(concat("data format ", code));
    if (!format->is_float && fetch.number_format != isa::NumberFormat::integer) {
        wave.unsupported("fetch that converts integers");
    }
    return *format;
}

void check_supported(const Wavefront& wave, const Fetch& fetch) {
    const bool is_vertex = fetch.op == isa::FetchOp::VFETCH;
    if (!is_vertex && fetch.op != isa::FetchOp::READ_SCRATCH) wave.unsupported(info(fetch.op).name);
    const bool is_kernel = wave.stage() == Stage::kernel;
    if (is_vertex && is_kernel && fetch.type != isa::FetchType::no_index_offset)
        wave.unsupported("fetch of vertex or instance data");
    if (fetch.relative || fetch.source_relative || fetch.buffer_index_mode != 0 || fetch.alt_const ||
        (fetch.use_const_fields && is_kernel) || fetch.no_stride || fetch.endian_swap != 0 ||
        fetch.structured_read != 0 || fetch.lds_request || fetch.burst != 0) {
        wave.unsupported("fetch with this mode");
    }
}

class LaneFetch {
public:
    LaneFetch(Wavefront& wave, const Fetch& fetch, const Format& format, const Lanes& indices, unsigned lane)
        : wave_(wave), fetch_(fetch), format_(format), indices_(indices), lane_(lane) {}

    Components run() const {
        if (fetch_.op == isa::FetchOp::READ_SCRATCH) return from_scratch();
        if (wave_.stage() != Stage::kernel) return from_block();
        switch (fetch_.buffer) {
        case isa::buffer::global:
        case isa::buffer::uncached: return from_global();
        case isa::buffer::text: return from_bounded(wave_.device.text, "the code and its constants", address(1));
        case isa::buffer::arguments: return from_bounded(wave_.device.dispatch.arguments, "the arguments", address(1));
        case isa::buffer::argument_vectors:
            return from_bounded(wave_.device.dispatch.arguments, "the arguments", address(16));
        case isa::buffer::returns: return from_return_buffer();
        default: wave_.fault(concat("fetch buffer ", fetch_.buffer, " is not bound"));
        }
    }

private:
    uint32_t address(uint64_t stride) const {
        const uint64_t sum = wave_.address_in(indices_, lane_) * stride + fetch_.offset;
        if (sum > UINT32_MAX) wave_.hazard(concat("the address ", Hex{sum}, " wraps"), lane_bit(lane_));
        if (sum % format_.component_size != 0) {
            wave_.fault(concat("a load at ", Hex{sum}, " is misaligned for ", format_.component_size, " bytes"),
                        lane_bit(lane_));
        }
        return static_cast<uint32_t>(sum);
    }

    // What lies beyond the memory's end is poison.
    Components unpack(const Memory& memory, uint32_t offset) const {
        Components components = no_components;
        const unsigned size = format_.component_size;
        for (unsigned i = 0; i < format_.components && offset < memory.size(); ++i, offset += size) {
            const unsigned present = std::min(size, memory.size() - offset);
            Word& word = components[i] = load(memory, offset, present);
            word.poison |= static_cast<uint32_t>(low_mask(8 * size) & ~low_mask(8 * present));
            if (format_.is_float && size == 2) {
                word = {std::bit_cast<uint32_t>(half_to_float(uint16_t(word.bits))), word.poison != 0 ? all_bits : 0};
            } else if (fetch_.is_signed) {
                word = sign_extended(word, size);
            }
        }
        return components;
    }

    Components from_bounded(const Memory& memory, std::string_view name, uint32_t offset) const {
        if (uint64_t{offset} + format_.size() > memory.size()) {
            wave_.fault(concat("a load of ", format_.size(), " bytes at ", Hex{offset}, " is out of bounds: ", name,
                               " take ", memory.size(), " bytes"),
                        lane_bit(lane_));
        }
        return unpack(memory, offset);
    }

    // The resource has a size, so a read beyond it is harmless.
    Components from_block() const {
        const Memory& block = constant_buffer(wave_, uint8_t(fetch_.buffer - first_block_resource(wave_.device.chip)));
        const uint64_t offset = uint64_t{indices_.bits[lane_]} * 16 + fetch_.offset;
        if (indices_[lane_].poison != 0 || offset >= block.size()) return no_components;
        return unpack(block, address(16));
    }

    Components from_global() const {
        const bool uncached = fetch_.buffer == isa::buffer::uncached;
        if (uncached && !wave_.device.resources.services.uncached_reads) {
            wave_.fault("this needs uncached reads, and the kernel asks for none");
        }
        const uint32_t start = address(1);
        const Buffer& buffer = global_buffer(wave_, lane_, start, format_.size(), true);
        WriteLog& log = wave_.device.writes;
        for (uint32_t at = start; at < start + format_.size() && !log.empty(); ++at) {
            const WriteLog::State state = log.state(log.last_write(at), wave_.index);
            if (state == WriteLog::State::untouched || (uncached && state == WriteLog::State::landed)) continue;
            wave_.hazard(concat("a stale read: byte ", at - buffer.address, " of argument ", buffer.argument,
                                uncached ? " was written, and nothing waited for the write to land"
                                         : " was written, and this fetch goes through the cache"),
                         lane_bit(lane_));
            break;
        }
        return unpack(buffer.memory, start - buffer.address);
    }

    Word read_private(const PrivateWord& word, std::string_view name) const {
        if (word.written[lane_] > wave_.acks().awaited) {
            wave_.hazard(concat("a stale read: nothing waited for the write to ", name, " to land"), lane_bit(lane_));
        }
        return word.value[lane_];
    }

    Components from_return_buffer() const {
        if (format_.size() != 4 || format_.components != 1 || fetch_.offset != 0) {
            wave_.unsupported("read of the return buffer but of one dword");
        }
        check_return_slot(wave_, indices_, lane_);
        Components components = no_components;
        components[0] = read_private(wave_.returned, "the return buffer");
        return components;
    }

    // Only the channels that the fetch keeps can be stale: the others may be different variables.
    Components from_scratch() const {
        if (format_.size() != isa::scratch_element_bytes || fetch_.element_size != 3) {
            wave_.unsupported("read of scratch but of whole elements");
        }
        if (!fetch_.uncached) wave_.hazard("a stale read: this reads scratch through the cache");
        const uint64_t index = fetch_.indexed ? wave_.address_in(indices_, lane_) : 0;
        const PrivateWord* element = scratch_element(wave_, lane_, fetch_.array_base + index, fetch_.array_size);
        Components components = no_components;
        for (const isa::Select select : fetch_.destination) {
            if (select <= isa::Select::w)
                components[unsigned(select)] = read_private(element[unsigned(select)], "scratch");
        }
        return components;
    }

    Wavefront& wave_;
    const Fetch& fetch_;
    const Format& format_;
    const Lanes& indices_;
    unsigned lane_;
};

}  // namespace

void run_fetch(Wavefront& wave, const Fetch& fetch) {
    const LaneMask lanes = fetch.whole_quad ? wave.whole_quads(wave.active) : wave.active;
    if (info(fetch.op).form == isa::FetchForm::texture) return run_texture_fetch(wave, fetch, lanes);
    check_supported(wave, fetch);
    const Format& format = format_of(wave, fetch);
    const Lanes& indices = wave.memory_operand(fetch.source_gpr, static_cast<unsigned>(fetch.source[0]));
    Lanes* destination = &wave.memory_operand(fetch.gpr, 0);
    // The constant 1.0 is not documented for integer formats.
    const Word one = format.is_float ? Word{float_one} : poison_word;
    for (const unsigned lane : LanesOf{lanes}) {
        const auto [x, y, z, w] = LaneFetch(wave, fetch, format, indices, lane).run();
        deliver(destination, fetch.destination, lane, {x, y, z, w, {0}, one});
    }
}

}  // namespace terac::sim
