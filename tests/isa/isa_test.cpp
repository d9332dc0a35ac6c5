// The chip table, and the search for bank swizzles.
#include <doctest/doctest.h>

#include <algorithm>

#include "harness/random.h"
#include "isa/bank_swizzle.h"

using namespace terac;
using namespace terac::isa;

namespace {

using Kind = PortRead::Kind;

// The manual's rule, in its own terms.
bool fits(const GroupReads& reads, const BankSwizzles& swizzles) {
    std::optional<uint32_t> ports[3][channel_count];
    for (unsigned slot = 0; slot < slot_count; ++slot) {
        const auto& sources = reads[slot].sources;
        const bool is_trans = slot == channel_count;
        const auto constants = is_trans ? std::ranges::count(sources, Kind::constant, &PortRead::kind) : 0;
        if (!(reads[slot].allowed >> swizzles[slot] & 1) || constants > 2) return false;
        for (unsigned i = 0; i < 3; ++i) {
            const PortRead& read = sources[i];
            const unsigned cycle = is_trans ? trans_cycles[swizzles[slot]][i] : vector_cycles[swizzles[slot]][i];
            if ((read.kind == Kind::gpr || read.kind == Kind::forwarded) && cycle < constants) return false;
            const bool repeats_first = i == 1 && !is_trans && sources[0].kind == Kind::gpr &&
                                       sources[0].identity == read.identity && sources[0].channel == read.channel;
            if (read.kind != Kind::gpr || repeats_first) continue;
            std::optional<uint32_t>& port = ports[cycle][read.channel];
            if (port && port != read.identity) return false;
            port = read.identity;
        }
    }
    return true;
}

bool any_fits(const GroupReads& reads) {
    for (unsigned all = 0; all < 6 * 6 * 6 * 6 * 4; ++all) {
        BankSwizzles swizzles;
        for (unsigned rest = all; uint8_t& swizzle : swizzles)
            swizzle = static_cast<uint8_t>(std::exchange(rest, rest / 6) % 6);
        if (fits(reads, swizzles)) return true;
    }
    return false;
}

GroupReads random_reads(harness::Random& random) {
    GroupReads reads;
    for (SlotReads& slot : reads) {
        for (PortRead& read : std::span(slot.sources).first(random.between(1, 3))) {
            const PortRead gpr = PortRead::gpr(random.below(4) * 1'000'000, random.below(3));
            read = random.among({gpr, gpr, gpr, gpr, PortRead::constant(), PortRead::forwarded()});
        }
        if (random.one_in(4)) slot.allowed = static_cast<uint8_t>(1 << random.below(4));
    }
    return reads;
}

}  // namespace

TEST_CASE("bank swizzles are found exactly when trying them all finds some") {
    harness::Random random(1);
    constexpr unsigned trials = 600;
    unsigned found = 0;
    for (unsigned trial = 0; trial < trials; ++trial) {
        const GroupReads reads = random_reads(random);
        const std::optional<BankSwizzles> swizzles = find_bank_swizzles(reads);
        CAPTURE(trial);
        REQUIRE((swizzles ? fits(reads, *swizzles) : !any_fits(reads)));
        if (fits(reads, {})) REQUIRE(swizzles == BankSwizzles{});
        found += swizzles.has_value();
    }
    CHECK(found > trials / 10);
    CHECK(found < trials * 9 / 10);
}

TEST_CASE("a slot claims the first bank swizzle that fits beside those before it") {
    harness::Random random(2);
    unsigned refused = 0;
    for (unsigned trial = 0; trial < 2000; ++trial) {
        const GroupReads wanted = random_reads(random);
        GroupReads admitted;
        BankSwizzles swizzles = {};
        Ports ports;
        for (unsigned slot = 0; slot < slot_count; ++slot) {
            const bool is_trans = slot == channel_count;
            const uint8_t count = is_trans ? 4 : 6;
            admitted[slot] = wanted[slot];
            while (swizzles[slot] < count && !fits(admitted, swizzles)) ++swizzles[slot];
            CAPTURE(trial);
            REQUIRE(ports.claim(wanted[slot], is_trans).value_or(count) == swizzles[slot]);
            if (swizzles[slot] < count) continue;
            admitted[slot] = {};
            swizzles[slot] = 0;
            ++refused;
        }
    }
    CHECK(refused > 100);
}

TEST_CASE("a source names a kcache constant in two sets before Evergreen, and in four from then on") {
    for (uint16_t value = 0; value < 512; ++value) {
        const auto set = std::ranges::find_if(
            sel::kcache, [&](uint16_t first) { return value >= first && value < first + sel::kcache_size; });
        const auto constant = AluSource{value}.kcache(Generation::evergreen);
        REQUIRE(constant.has_value() == (set != std::end(sel::kcache)));
        if (constant) CHECK((constant->set == set - sel::kcache && constant->index + *set == value));
        CHECK(AluSource{value}.kcache(Generation::r700).has_value() == (set < sel::kcache + 2));
    }
}

TEST_CASE("a whole work-group's registers fit one SIMD") {
    CHECK(find_chip("cypress")->max_gprs(256) == 60);
    CHECK(find_chip("cayman")->max_gprs(256) == 62);
    CHECK(find_chip("cedar")->max_gprs(256) == 30);
    CHECK(find_chip("cypress")->max_gprs(129) == 80);
    CHECK(find_chip("cypress")->max_gprs(64) == 119);
    CHECK(find_chip("cypress")->max_gprs(UINT32_MAX) == 0);
    CHECK(resident_wavefronts(2) == 32);
    CHECK(resident_wavefronts(41) == 6);
}

TEST_CASE("e_flags name the chips that llc means") {
    const std::string_view names[] = {"r600",    "r630",    "rs880",   "rv670", "rv710", "rv730",  "rv770",  "cedar",
                                      "cypress", "juniper", "redwood", "sumo",  "barts", "caicos", "cayman", "turks"};
    for (unsigned flags = 1; flags <= 16; ++flags) CHECK(chip_of_elf_flags(flags)->name == names[flags - 1]);
    CHECK(chip_of_elf_flags(0) == nullptr);
    CHECK(chip_of_elf_flags(256 + 9) == nullptr);
    for (const Chip& chip : chips()) CHECK(chip_of_elf_flags(chip.elf_flags)->generation == chip.generation);
}

TEST_CASE("an opcode has slots in just the generations that give it a code") {
    for (const AluInfo& op : tables::alu) {
        CAPTURE(op.name);
        for (unsigned i = 0; i < generation_count; ++i)
            CHECK((op.code.values[i] == no_code) == (op.slots.values[i] == Slots::none));
    }
}
