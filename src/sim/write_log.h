// Writes are asynchronous, and leave the read caches as they were. The simulator applies each at once, and keeps here
// what it needs to tell when the hardware might not have.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <unordered_map>
#include <utility>
#include <vector>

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

// The last write of the current work-group to each byte of the global pool. Nothing orders work-groups with each
// other, so a kernel that reads another's writes has a race of its own.
class WriteLog {
public:
    struct Write {
        uint32_t phase = 0;  // counts barriers, from 1; 0 stands for no write
        Ticket ticket = 0;
        uint8_t wavefront = 0;
        bool commutes = false;  // an atomic without a result
    };

    enum class State : uint8_t {
        untouched,  // or written by another wavefront since the last barrier
        landed,
        in_flight,
    };

    void start_work_group(unsigned wavefronts) {
        pages_.clear();
        recent_ = {};
        phase_ = 1;
        acks_.assign(wavefronts, {});
    }

    void pass_barrier() {
        ++phase_;
        for (Acknowledgements& acks : acks_) acks.published = acks.awaited;
    }

    Acknowledgements& acks(unsigned wavefront) { return acks_[wavefront]; }
    bool empty() const { return pages_.empty(); }

    // Returns the write that this one follows.
    Write record(uint32_t address, Write write) {
        if (page_of(address) == nullptr) recent_.page = &pages_[address / page_size];
        write.phase = phase_;
        return std::exchange((*recent_.page)[address % page_size], write);
    }

    Write last_write(uint32_t address) {
        const Page* page = page_of(address);
        return page == nullptr ? Write{} : (*page)[address % page_size];
    }

    // What a wavefront may assume of a byte with this last write.
    State state(const Write& write, unsigned wavefront) const {
        const bool own = write.wavefront == wavefront;
        if (write.phase == 0 || (!own && write.phase == phase_)) return State::untouched;
        const Acknowledgements& acks = acks_[write.wavefront];
        return write.ticket <= (own ? acks.awaited : acks.published) ? State::landed : State::in_flight;
    }

private:
    static constexpr uint32_t page_size = 64;
    using Page = std::array<Write, page_size>;

    // Neighbouring bytes and lanes mostly ask for the same page.
    Page* page_of(uint32_t address) {
        if (address / page_size != recent_.number) {
            const auto found = pages_.find(address / page_size);
            recent_ = {address / page_size, found == pages_.end() ? nullptr : &found->second};
        }
        return recent_.page;
    }

    struct Lookup {
        uint32_t number = UINT32_MAX;
        Page* page = nullptr;
    };

    std::unordered_map<uint32_t, Page> pages_;
    Lookup recent_;
    std::vector<Acknowledgements> acks_;  // by wavefront
    uint32_t phase_ = 1;
};

}  // namespace terac::sim
