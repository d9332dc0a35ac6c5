// Writes are asynchronous, and leave the read caches as they were. The simulator applies each at once, and keeps here
// what it needs to tell when the hardware might not have.
#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include "support/dispatch.h"

namespace terac::sim {

// A write's place in its wavefront's order of acknowledged writes, from 1.
using Ticket = uint32_t;
constexpr Ticket never_acknowledged = UINT32_MAX;

// Acknowledgements come in order, so counts say which of a wavefront's writes have landed.
struct Acknowledgements {
    Ticket issued = 0;
    Ticket awaited = 0;
    Ticket published = 0;  // awaited before the last barrier that the work-group passed

    Ticket issue(bool acknowledged) { return acknowledged ? ++issued : never_acknowledged; }
    void wait(uint32_t may_remain) { awaited = issued - std::min(may_remain, issued - awaited); }
};

// The last write to each byte of the global pool.
class WriteLog {
public:
    struct Write {
        uint32_t phase = 0;
        Ticket ticket = 0;
        uint8_t wavefront = 0;
        bool commutes = false;  // an atomic without a result
    };

    enum class State : uint8_t {
        untouched,  // or written by a wavefront that nothing orders with this one, which is the kernel's own race
        landed,
        in_flight,
    };

    explicit WriteLog(const Dispatch& dispatch)
        : writes_(dispatch.buffers.empty() ? 0 : dispatch.buffers.back().argument + 1) {}

    void start_work_group(unsigned wavefronts) {
        first_phase_ = ++phase_;
        acks_.assign(wavefronts, {});
    }

    void pass_barrier() {
        ++phase_;
        for (Acknowledgements& acks : acks_) acks.published = acks.awaited;
    }

    Acknowledgements& acks(unsigned wavefront) { return acks_[wavefront]; }

    void record(const Buffer& buffer, uint32_t offset, Write write) {
        std::vector<Write>& writes = writes_[buffer.argument];
        writes.resize(buffer.memory.size());
        write.phase = phase_;
        writes[offset] = write;
    }

    // Null unless the current work-group has written the byte.
    const Write* last_write(const Buffer& buffer, uint32_t offset) const {
        const std::vector<Write>& writes = writes_[buffer.argument];
        return offset < writes.size() && writes[offset].phase >= first_phase_ ? &writes[offset] : nullptr;
    }

    bool any_write(const Buffer& buffer) const { return !writes_[buffer.argument].empty(); }

    // What a wavefront may assume of a byte with this last write.
    State state(const Write* write, unsigned wavefront) const {
        if (write == nullptr) return State::untouched;
        const bool own = write->wavefront == wavefront;
        if (!own && write->phase == phase_) return State::untouched;
        const Acknowledgements& acks = acks_[write->wavefront];
        return write->ticket <= (own ? acks.awaited : acks.published) ? State::landed : State::in_flight;
    }

private:
    std::vector<std::vector<Write>> writes_;  // by argument and byte; empty until a buffer is written
    std::vector<Acknowledgements> acks_;      // by wavefront
    uint32_t phase_ = 0;                      // goes up at each barrier and each work-group
    uint32_t first_phase_ = 0;
};

}  // namespace terac::sim
