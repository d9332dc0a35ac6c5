// Whole programs, through the interpreter and through the compiler and the simulator.
#include <doctest/doctest.h>

#include <filesystem>
#include <set>

#include "harness/file_test_runner.h"
#include "harness/process.h"
#include "support/bits.h"
#include "support/text.h"

namespace fs = std::filesystem;
using namespace terac;
using harness::run_file_test;

namespace {

std::set<fs::path> files_under(const fs::path& folder) {
    std::set<fs::path> files;
    for (const fs::directory_entry& entry : fs::recursive_directory_iterator(folder))
        if (entry.is_regular_file()) files.insert(entry);
    return files;
}

// Byte `at` of the memory that `sub_word_test` starts with. Every other one has its sign bit set.
uint64_t initial_byte(uint32_t at) { return (at % 2 == at / 4 % 2 ? 0x81 : 0x12) + 7 * at; }

uint64_t initial_bytes(uint32_t at, uint32_t count) {
    return count == 0 ? 0 : initial_byte(at) | initial_bytes(at + 1, count - 1) << 8;
}

// Loads and stores of `bytes` at every offset of a private array. Offsets are arguments, or else constants.
std::string sub_word_test(uint32_t bytes, uint32_t alignment, bool is_variable) {
    constexpr uint32_t size = 12;
    const std::string type = concat('i', 8 * bytes);
    std::string text;
    for (uint32_t at = 0; at + bytes <= size; at += alignment) {
        const uint64_t old = initial_bytes(at, bytes);
        const std::string name = concat('f', is_variable ? 0 : at);
        append(text, "; run: ", name, '(', at, ", 0, -1");
        for (uint32_t word = 0; word < size; word += 4) append(text, ", ", initial_bytes(word, 4));
        append(text, ") == ", old, ", ", sign_extend(old, 8 * bytes));
        for (uint32_t word = 0; word < size; word += 4) {
            uint64_t merged = initial_bytes(word, 4);
            for (uint32_t byte = 0; byte < 4; ++byte)
                if (word + byte - at < bytes) merged |= uint64_t{0xFF} << 8 * byte;
            append(text, ", ", merged);
        }
        text += '\n';
        if (is_variable && at != 0) continue;
        // The variable `zero` keeps the array from being promoted.
        const std::string place = concat(type, " [array + ", is_variable ? "at" : concat(at), ']');
        append(text, "func ", name, "(at: i32, zero: i32, new: ", type,
               ", a: i32, b: i32, c: i32) -> i64, i64, i32, i32, i32 {\n", "array = alloca 12\n",
               "store i32 [array + zero], a, b, c\n", "old = load ", place, " align ", alignment, '\n', "store ", place,
               ", new align ", alignment, '\n', "unsigned = zext i64 old\n", "signed = sext i64 old\n",
               "x, y, z = load i32 array\n", "return unsigned, signed, x, y, z\n}\n");
    }
    return text;
}

}  // namespace

TEST_CASE("file tests") {
    for (const fs::path& path : files_under(TERAC_ROOT "/tests/files")) {
        SUBCASE(path.lexically_relative(TERAC_ROOT "/tests/files").c_str()) {
            CHECK(run_file_test(path, harness::read_whole_file(path)) == "");
        }
    }
}

TEST_CASE("a file test fails for each thing that it asks in vain") {
    const auto failure = [](const std::string& directives) {
        const std::string found = run_file_test("t.tir", directives + "\nfunc f(a: i32) -> i32 {\nreturn a\n}");
        return found.substr(0, found.find('\n'));
    };
    CHECK(failure("; run: f(1) == 1") == "");
    CHECK(failure("; run: f(1) == 2") == "t.tir:1:3: error: result 0 is 0x1");
    CHECK(failure("; run: f(1) == 1\n; expect: SIN") == "t.tir:2:3: error: the listing lacks this");
    CHECK(failure("; run: f(1) == 1\n; reject: MEM_RAT") == "t.tir:2:3: error: the listing holds this");
    CHECK(failure("; run: f(1) == 1\n; limit: fetches 0") == "t.tir:2:3: error: fetches is 1");
    CHECK(failure("; error: anything") == "t.tir:1:3: error: there is no error");
    CHECK(failure("; error: stray\n?") == "t.tir:2:1: error: stray '?'");
    CHECK(failure("; runs: f(1) == 1") == "t.tir:1:3: error: there is no directive 'runs'");
    CHECK(failure("") == "t.tir: error: a test needs a 'run', a 'launch', a 'shade' or an 'error'");
}

TEST_CASE("private memory takes every width at every offset, with either extension") {
    for (const uint32_t bytes : {1, 2, 4, 8})
        for (uint32_t alignment = 1; alignment <= bytes; alignment *= 2)
            for (const bool is_variable : {false, true})
                CHECK(run_file_test("sub_word.tir", sub_word_test(bytes, alignment, is_variable)) == "");
}

TEST_CASE("each example gives the result that its launch states") {
    unsigned count = 0;
    for (const fs::path& path : files_under(TERAC_ROOT "/examples")) {
        if (path.extension() == ".launch" || path.extension() == ".cl" || path.extension() == ".c") continue;
        const fs::path launch = fs::path(path).replace_extension(".launch");
        if (harness::read_whole_file(launch).find("\npicture ") != std::string::npos) continue;
        REQUIRE(harness::read_whole_file(launch).find("\nexpect ") != std::string::npos);
        for (const std::string flag : {"-mcpu=cypress", "-mcpu=cayman", "--interpret"}) {
            if (path.extension() == ".s" && flag != "-mcpu=cypress") continue;
            const harness::ProcessResult run = harness::run_process({TERAC_BINARY, "run", flag, path, launch});
            INFO(path.string(), " ", flag, ": ", run.output);
            CHECK(run.succeeded());
            CHECK(run.output.find("warning") == std::string::npos);
            ++count;
        }
    }
    CHECK(count > 0);
}
