// The real binary, as a shell runs it: options, files and exit statuses.
#include <doctest/doctest.h>
#include <unistd.h>

#include <filesystem>
#include <fstream>

#include "harness/listing.h"
#include "harness/process.h"
#include "support/text.h"

using namespace terac;
namespace fs = std::filesystem;

namespace {

// An empty folder that holds k.s, and goes when the test ends.
class Shell {
public:
    Shell() {
        fs::create_directories(folder_);
        write("k.s", harness::sample_listing);
    }
    ~Shell() {
        std::error_code ignored;
        fs::remove_all(folder_, ignored);
    }

    void write(const std::string& name, std::string_view text) const { std::ofstream(folder_ / name) << text; }
    std::string read(const std::string& name) const { return harness::read_whole_file(folder_ / name); }
    auto files() const { return std::distance(fs::directory_iterator(folder_), {}); }

    void expect(const std::string& script, int status, std::string_view part = {}) const {
        const std::string prelude = R"(cd "$0" || exit 99; binary=$1; terac() { "$binary" "$@"; }; )";
        const harness::ProcessResult result =
            harness::run_process({"sh", "-c", prelude + script, folder_, TERAC_BINARY});
        INFO(script, "\nwanted: ", part, "\n", result.output);
        CHECK(result.exit_code == status);
        CHECK((part.empty() ? result.output.empty() : result.output.find(part) != std::string::npos));
    }

private:
    fs::path folder_ = fs::temp_directory_path() / concat("terac-command-line-", getpid());
};

}  // namespace

TEST_CASE_FIXTURE(Shell, "as, dis and check work on files and on pipes") {
    expect("terac as k.s && terac check k.o && terac check k.s && terac check - <k.s && terac check - <k.o", 0);
    expect("terac dis k.o | terac as - | cmp - k.o", 0);
    expect("terac dis k.o -o again.s && terac as again.s -o=again.o && cmp again.o k.o", 0);
    expect("terac k.o -o listing.s && cmp listing.s again.s", 0);
    expect("terac -filetype=asm -o - k.s", 0, ".kernel sum");
    expect("terac -mtriple=r600-- -march r600 --mcpu=juniper -O3 --filetype obj k.s -o - | terac dis -", 0,
           ".chip juniper");
    expect("cp k.s ./-k && terac as -- -k && cmp ./-k.o k.o", 0);
    CHECK(read("k.o").starts_with("\177ELF"));
}

TEST_CASE_FIXTURE(Shell, "a required local size is kept in every form, and a launch is held to it") {
    write("r.ll", "define amdgpu_kernel void @k() !reqd_work_group_size !0 { ret void }\n!0 = !{i32 4, i32 2, i32 1}");
    write("right", "global 8 2\nlocal 4 2");
    write("wrong", "global 8 4\nlocal 2 4");
    expect("terac r.ll && terac r.ll -o r.tir && terac dis r.o -o r.s", 0);
    for (const char* input : {"r.ll", "r.tir", "r.o", "r.s", "--interpret r.ll"}) {
        expect(concat("terac run ", input, " right >/dev/null"), 0);
        expect(concat("terac run ", input, " wrong"), 1, "requires the local size 4 2 1, and the launch has 2 4 1");
    }
}

TEST_CASE_FIXTURE(Shell, "--time-passes names each step, and changes no byte") {
    write("t.ll", "define amdgpu_kernel void @a() { ret void }\ndefine amdgpu_kernel void @b() { ret void }");
    for (const char* line : {"1  read\n", "2  inline\n", "2  pack\n", "1  check\n", "1  encode\n", "1  write\n"})
        expect("terac --time-passes t.ll -o timed.o", 0, line);
    expect("terac t.ll && cmp t.o timed.o", 0);
}

TEST_CASE_FIXTURE(Shell, "stats counts what a kernel holds and needs") {
    expect(
        "terac stats k.s", 0,
        "sum on cypress\n  ALU groups              5\n  ALU instructions        7\n  slots filled per group  1.40\n");
    expect(
        "terac stats --json k.s", 0,
        R"({"name": "sum", "alu_groups": 5, "alu_instructions": 7, "slots_per_group": 1.40, "literal_slots": 1, )"
        R"("alu_clauses": 1, "fetches": 1, "fetch_clauses": 1, "exports": 2, "cf_instructions": 11, "code_bytes": 176, )"
        R"("gprs": 3, "stack_size": 2, "lds_bytes": 256, "scratch_bytes": 32, "max_work_group": 256, "wavefronts": 32, )"
        R"("services": ["scratch"], "blocks": [)");
    expect(R"(printf '.gprs 41\nNOP' | terac stats --json -)", 0, R"("wavefronts": 6,)");
    expect(R"(printf '.lds 16384\n.max_work_group 64\nNOP' | terac stats --json -)", 0, R"("wavefronts": 2,)");
    write("odd.s", ".kernel \"a\\22b\"\nNOP");
    expect("terac stats --json odd.s", 0, R"("name": "a\u0022b")");
}

TEST_CASE_FIXTURE(Shell, "stats sets each block's groups beside their lower bounds") {
    // The path is MULLO_INT, then the LDS write; or the shift, the LDS read and the sum.
    expect("terac stats --json k.s", 0,
           R"({"first_cf": 0, "last_cf": 0, "alu_groups": 5, "bound": 3, "critical_path": 3, "slots": 2, "trans": 1, )"
           R"("lds": 2}]})");
    write("b.s", R"(
ALU:
  x: MOV R2.x, R0.x
  x: ADD R2.x, PV.x, R0.y
TEX:
  VFETCH R3.x___, R2.x, fc1 FORMAT(32) NUM_FORMAT(INT) FETCH_TYPE(NO_INDEX_OFFSET)
ALU:
  x: MOV R2.x, R0.z
  y: ADD R2.y, R3.x, R2.x
LOOP_START_DX10
ALU:
  t: SIN R2.x, R0.x
  t: COS R2.y, R0.x
  t: EXP_IEEE R2.z, R0.x
LOOP_BREAK
LOOP_END
)");
    expect("terac stats b.s", 0,
           "  first CF  last CF  groups  bound  critical path  slots  t unit  LDS\n"
           "         0        3       3      3              3      1       0    0\n"
           "         4        5       3      3              1      1       3    0\n");
}

TEST_CASE_FIXTURE(Shell, "-mcpu holds an object to another chip of its encoding") {
    expect("terac as k.s && terac stats -mcpu=cedar k.o", 0, "sum on cedar");
    expect("terac check -mcpu=cayman k.o", 1, "k.o: error: the object is for cypress, and cayman has another encoding");
}

TEST_CASE_FIXTURE(Shell, "assemble stands in for latte-assembler") {
    write("a.vsh", "; $ATTRIB_VARS[0].name = \"at\"\n00 CALL_FS\n01 EXP_DONE: POS0, R1\n02 EXP_DONE: PARAM0, R1\n");
    write("a.psh", "00 EXP_DONE: PIX0, R0\nEND_OF_PROGRAM");
    expect("terac assemble --vsh=a.vsh --psh a.psh a.gsh && terac check a.gsh && terac check a.vsh", 0);
    expect("terac dis a.gsh | terac assemble b.gsh --vsh=- --psh=- && cmp a.gsh b.gsh", 0);
    expect("terac dis a.gsh -o a.s && terac as a.s -o c.gsh && cmp a.gsh c.gsh", 0);
    expect("cp a.psh any && terac assemble --vsh=a.gsh --psh=any - | cmp - a.gsh", 0);
    expect("terac stats --json a.gsh", 0, R"({"name": "pixel", "stage": "pixel", "alu_groups": 0,)");

    expect("terac assemble --vsh=a.vsh --psh=a.psh 2d-pair.h && terac a.gsh --array=mine -o b.txt", 0);
    CHECK(read("2d-pair.h").starts_with("unsigned char __2d_pair_gsh[] = {\n  0x47, 0x66, 0x78, 0x32, 0x00,"));
    CHECK(read("b.txt").ends_with(concat("0x00\n};\nunsigned int mine_len = ", read("a.gsh").size(), ";\n")));

    const auto before = files();
    expect("terac assemble d.gsh", 2, "assemble needs --vsh, --psh or both");
    expect("terac assemble --psh=a.psh a.psh", 2, "the output would overwrite the input");
    expect("terac assemble --vsh=a.psh d.gsh", 1, "a.psh:1:4: error: a vertex shader cannot export PIX");
    expect("terac assemble --vsh=a.vsh --psh=k.s d.gsh", 1, "k.s:");
    expect("terac assemble --psh=a.psh -mcpu=rv770 d.gsh", 1, "cannot go in a .gsh file: it is for rv770");
    expect("head -c 100 a.gsh | terac dis -", 1, "error: the file is damaged: a block is cut short");
    CHECK(files() == before);
    expect("echo text >e.gsh; terac dis e.gsh", 1, "e.gsh: error: this is no GFD file");

    write("m.s",
          ".vertex v\n.block b NUMBER(1)\nEXP_DONE: POS0, R1\nEXP_DONE: PARAM0, R1\n"
          ".pixel p\n.uniform u\n.setup CONSTANT_FILE\nEXP_DONE: PIX0, R0\n");
    expect("terac as m.s -o m.gsh", 1, "'p' has uniforms outside blocks and 'v' has blocks");
}

TEST_CASE_FIXTURE(Shell, "the example pair draws one picture in all its forms") {
    const std::string lit = "lit='" TERAC_ROOT "/examples/lit'; ";
    expect(lit + R"(terac run "$lit.vsh" "$lit.psh" "$lit.launch")", 0, "drew lit.png");
    const std::string same = R"( && terac run a.gsh "$lit.launch" -o - | cmp - lit.png)";
    expect(lit + R"(terac assemble --vsh="$lit.vsh" --psh="$lit.psh" a.gsh)" + same, 0);
    for (const char* chip : {"r600", "cypress", "cayman"})
        expect(concat(lit, R"(terac run "$lit.tir" "$lit.launch" -o - -mcpu=)", chip, " | cmp - lit.png"), 0);
    expect(lit + R"(terac assemble --vsh="$lit.vsh" --psh="$lit.tir" a.gsh)" + same, 0);
    expect(lit + R"(terac "$lit.tir" -o a.gsh)" + same, 0);
    // It reads a constant table.
    expect("terac '" TERAC_ROOT "/tests/files/shaders/elementary.tir' -o e.gsh && terac check e.gsh", 0);
}

TEST_CASE_FIXTURE(Shell, "a warning does not fail a command") {
    write("w.s", "ALU:\n  x: ADD_INT R0.x, -R1.x, 1\n");
    expect("terac as w.s", 0, "w.s:2:3: warning: negation");
    expect("terac check w.o", 0, "w.o: warning: in 'main', CF 0, group 0: negation");
}

TEST_CASE_FIXTURE(Shell, "bad input gives status 1 and leaves the output as it was") {
    write("bad.s", "ALU:\n  x: SIN R0.x, R1.x\n");
    write("old.o", "old");
    expect("terac as bad.s -o old.o", 1, "bad.s:2:3: error: SIN runs only in slot t\n  x: SIN R0.x, R1.x\n  ^\n");
    expect("terac as bad.s", 1, "error");
    expect("terac dis missing.o", 1, "terac: error: cannot read 'missing.o': No such file or directory");
    expect("terac dis .", 1, "cannot read '.': Is a directory");
    expect("terac dis old.o", 1, "old.o: error: ");
    expect("terac as k.s -o - | head -c 300 | terac dis -", 1, "<stdin>: error: the object is damaged");
    expect("terac as k.s -o no/k.o", 1, "cannot write 'no/k.o'");
    expect("terac k.s -filetype=tir", 1, "cannot be turned back into IR");
    // The limit on a file's size stands in for a full disk.
    expect("(trap '' XFSZ; ulimit -f 1; terac as k.s -o old.o 2>&1; echo status $?) | cat", 0,
           "File too large\nstatus 1");
    CHECK(read("old.o") == "old");
    CHECK(files() == 3);
}

TEST_CASE_FIXTURE(Shell, "an output that is a link or a pipe stays one") {
    expect("echo old >target && ln -s target link && terac as k.s -o link && test -L link && terac check target", 0);
    expect("mkfifo pipe && { terac as k.s -o pipe & cmp pipe target; } && test -p pipe", 0);
}

TEST_CASE_FIXTURE(Shell, "bad usage gives status 2") {
    expect("terac", 2, "too few files");
    expect("terac as a b", 2, "too many files for terac as");
    expect("terac --frob k.s", 2, "unknown option '--frob'");
    expect("terac as --json k.s", 2, "--json does not apply to this command");
    expect("terac -mcpu=tahiti k.s", 2, "cayman, aruba, not 'tahiti'");
    expect("terac -mtriple=amdgcn-- k.s", 2, "-mtriple takes r600");
    expect("terac -O4 k.s", 2, "-O takes a number from 0 to 3, not '4'");
    expect("terac --sched=sideways k.s", 2, "one of top, bottom, both");
    expect("terac k.s -o", 2, "-o needs a value");
    expect("terac dis k.s -o ./k.s", 2, "the output would overwrite the input");
    CHECK(files() == 1);
    CHECK(read("k.s") == harness::sample_listing);
}

TEST_CASE_FIXTURE(Shell, "help and the version go to standard output") {
    expect("terac --help 2>&-", 0, "terac stats IN");
    expect("terac as -h 2>&-", 0, "usage:\n  terac as IN.s");
    expect("terac --version 2>&-", 0, "terac 0.");
}
