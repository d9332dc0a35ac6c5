// The quick run of random programs, of which `make fuzz` is the long one, and of the bench's shapes.
#include <doctest/doctest.h>

#include "harness/file_test_runner.h"
#include "harness/random_program.h"
#include "harness/shapes.h"
#include "support/text.h"

TEST_CASE("random programs give the same results compiled as interpreted") {
    for (uint64_t seed = 0; seed < 600; ++seed) {
        INFO("make fuzz COUNT=1 SEED=", seed, " shrinks it");
        REQUIRE(terac::harness::run_file_test("random.tir", terac::harness::random_program({seed}).text) == "");
    }
}

TEST_CASE("each shape gives the same results compiled as interpreted") {
    for (const terac::harness::Shape& shape : terac::harness::shapes()) {
        INFO(shape.name);
        // The first spills more values than scratch has rows, and the work-items of the second would race.
        const unsigned instructions = shape.name == "pressure-branches" ? 20'000 : 2'000;
        const unsigned work_items = shape.name == "aliases" ? 1 : 8;
        const std::string test = terac::concat("; chips: cypress\n; launch: kernel k0\n; launch: global ", work_items,
                                               "\n; launch: buffer u32[1024] zero\n; launch: buffer u32[1024] random 0 "
                                               "0xFFFFFFFF\n; launch: scalar i32 1\n",
                                               shape.write(instructions));
        CHECK(terac::harness::run_file_test("shape.ll", test) == "");
    }
}

TEST_CASE("random shaders give the same results compiled as interpreted") {
    for (uint64_t seed = terac::harness::first_shader_seed; seed < terac::harness::first_shader_seed + 400; ++seed) {
        INFO("make fuzz COUNT=1 SEED=", seed, " shrinks it");
        const std::string text = terac::harness::random_program({.seed = seed, .is_shader = true}).text;
        REQUIRE(terac::harness::run_file_test("random.tir", text) == "");
    }
}
