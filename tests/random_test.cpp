// The quick run of random programs. `make fuzz` is the long one.
#include <doctest/doctest.h>

#include "harness/file_test_runner.h"
#include "harness/random_program.h"

TEST_CASE("random programs give the same results compiled as interpreted") {
    for (uint64_t seed = 0; seed < 600; ++seed) {
        INFO("make fuzz COUNT=1 SEED=", seed, " shrinks it");
        REQUIRE(terac::harness::run_file_test("random.tir", terac::harness::random_program({seed}).text) == "");
    }
}
