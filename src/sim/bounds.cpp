// Where a lane's access to global memory, scratch or the return buffer lands, if it stays within what it was given.
#include "sim/wavefront.h"

namespace terac::sim {

Buffer& global_buffer(Wavefront& wave, unsigned lane, uint64_t address, unsigned size, bool is_load) {
    Buffer* buffer = wave.device.dispatch.buffer_before(static_cast<uint32_t>(std::min<uint64_t>(address, UINT32_MAX)));
    if (buffer != nullptr) {
        const uint32_t length = buffer->memory.size();
        const uint64_t offset = address - buffer->address;
        if (offset + size <= (is_load ? align_up(length, 16) : length)) return *buffer;
    }
    std::string what = concat(is_load ? "a load of " : "a store of ", size, size == 1 ? " byte" : " bytes", " at ",
                              Hex{address}, " is out of bounds");
    if (buffer != nullptr) {
        append(what, ": that is byte ", address - buffer->address, " of argument ", buffer->argument, ", which has ",
               buffer->memory.size());
    }
    wave.fault(what, lane_bit(lane));
}

PrivateWord* scratch_element(Wavefront& wave, unsigned lane, uint64_t element, uint32_t array_size) {
    const size_t elements = std::min<size_t>(wave.scratch.size() / isa::channel_count, array_size + 1);
    if (element >= elements) {
        wave.fault(concat("scratch element ", element, " is out of bounds: there are ", elements), lane_bit(lane));
    }
    return &wave.scratch[element * isa::channel_count];
}

void check_return_slot(Wavefront& wave, const Lanes& slots, unsigned lane) {
    if (!wave.device.resources.services.return_buffer) {
        return wave.hazard("this needs a return buffer, and the kernel asks for none");
    }
    // Any other slot may be in use by a wavefront that runs at the same time.
    const uint32_t own = (wave.engine_id() * 256 + wave.hardware_id()) * max_lanes + lane;
    if (wave.address_in(slots, lane) != own) {
        wave.fault(concat("the lane's slot of the return buffer is ", own, ", not ", slots.bits[lane]), lane_bit(lane));
    }
}

}  // namespace terac::sim
