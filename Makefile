# `make` builds build/terac. `make help` lists the other targets.

BUILD        ?= build
CXXFLAGS     ?= -O2
CFLAGS       ?= -O2
# Linux maps a file 64 KiB at a time, so segments aligned to that take fewer page faults.
LINK         ?= -static -Wl,--gc-sections,-z,max-page-size=0x10000,-z,noseparate-code
CLANG_FORMAT ?= clang-format-19
CLANG_TIDY   ?= clang-tidy-19

WARNINGS := -Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wno-sign-conversion -Wno-missing-field-initializers
# Folding and simulation must round after every operation, on every host.
LANGUAGE := -std=c++20 -ffp-contract=off -Isrc -Iinclude
TESTING  := -Itests -DTERAC_ROOT='"$(CURDIR)"' -DTERAC_BINARY='"$(abspath $(BUILD))/terac"'
# The objects also make the library, which may end up in a shared one. Hidden symbols keep that free of cost.
SECTIONS := -fPIC -fvisibility=hidden -ffunction-sections -fdata-sections
COMPILE   = $(CXX) $(LANGUAGE) $(WARNINGS) $(if $(WERROR),-Werror) $(SECTIONS) -MMD -MP $(CPPFLAGS) $(CXXFLAGS)

objects = $(patsubst %.cpp,$(BUILD)/obj/%.o,$(1))

CODE    := $(sort $(shell find $(wildcard src include tests examples) -name '*.cpp' -o -name '*.[ch]'))
SOURCES := $(filter %.cpp,$(CODE))
LIBRARY := $(call objects,$(filter-out src/cli/main.cpp,$(filter src/%,$(SOURCES))))
# The C API neither runs launches nor touches files.
ARCHIVE := $(filter-out $(addprefix $(BUILD)/obj/src/,cli/% launch/% sim/% stats/% support/files.o support/host.o),$(LIBRARY))
# A file of tests/tools/ is a program; any other file of tests/ is a test, or a helper that all of them may use.
TOOLS   := $(patsubst tests/tools/%.cpp,$(BUILD)/%,$(filter tests/tools/%,$(SOURCES)))
TESTS   := $(call objects,$(filter tests/main.cpp %_test.cpp,$(SOURCES)))
HELPERS := $(call objects,$(filter-out tests/tools/% tests/main.cpp %_test.cpp,$(filter tests/%,$(SOURCES))))

.PHONY: all test tools fuzz conformance csmith bench shader-bench sanitize lint format clean help have-doctest
.DELETE_ON_ERROR:
.SECONDARY:

all: $(BUILD)/terac $(BUILD)/libterac.a ## build the compiler and the library

$(BUILD)/terac: $(call objects,src/cli/main.cpp) $(LIBRARY)
	$(CXX) $(CXXFLAGS) -no-pie $(LINK) $(LDFLAGS) $^ -o $@

$(BUILD)/libterac.a: $(ARCHIVE)
	rm -f $@
	$(AR) qcsD $@ $^

$(BUILD)/embed: examples/embed.c include/terac/terac.h $(BUILD)/libterac.a
	$(CC) -std=c99 -Iinclude $(WARNINGS) $(if $(WERROR),-Werror) $(CPPFLAGS) $(CFLAGS) -c $< -o $@.o
	$(CXX) $(CXXFLAGS) $(LDFLAGS) $@.o $(BUILD)/libterac.a -o $@

$(BUILD)/obj/src/%.o: src/%.cpp
	@mkdir -p $(@D)
	$(COMPILE) -c $< -o $@

$(HELPERS) $(call objects,$(filter tests/tools/%,$(SOURCES))): $(BUILD)/obj/%.o: %.cpp
	@mkdir -p $(@D)
	$(COMPILE) $(TESTING) -c $< -o $@

# Optimising doctest's macros takes longer than running them.
$(TESTS): $(BUILD)/obj/%.o: %.cpp | have-doctest
	@mkdir -p $(@D)
	$(COMPILE) $(TESTING) -O0 -c $< -o $@

$(BUILD)/terac-tests: $(TESTS) $(HELPERS) $(LIBRARY)
	$(CXX) $(CXXFLAGS) -no-pie $(LDFLAGS) $^ -o $@

$(TOOLS): $(BUILD)/%: $(BUILD)/obj/tests/tools/%.o $(HELPERS) $(LIBRARY)
	$(CXX) $(CXXFLAGS) -no-pie $(LDFLAGS) $^ -o $@

have-doctest:
	@echo '#include <doctest/doctest.h>' | $(CXX) $(CPPFLAGS) -x c++ -M - >/dev/null 2>&1 || \
	    { echo 'The tests need doctest: apt-get install doctest-dev' >&2; exit 1; }

test: $(BUILD)/terac $(BUILD)/embed $(BUILD)/terac-tests ## run the unit, property and file tests
	$(BUILD)/terac-tests $(TESTFLAGS)

tools: $(TOOLS) ## build the drivers of the optional targets

# Hands these variables to a driver, which has the defaults. docs/measuring.md explains them.
settings = $(foreach name,$(1),'$(name)=$($(name))')

conformance: $(BUILD)/terac $(BUILD)/conformance ## run piglit's OpenCL tests; needs clang-19, libclc-19 and piglit
	@$(BUILD)/conformance $(call settings,CPU WITH FILTER FLAGS APPROXIMATE PIGLIT EXTRA CACHE)

csmith: $(BUILD)/terac $(BUILD)/csmith ## run csmith's random C programs; needs clang-19, csmith and libcsmith-dev
	@$(BUILD)/csmith $(call settings,SEED COUNT CPU FLAGS CACHE)

bench: $(BUILD)/terac $(BUILD)/bench ## measure terac beside llc, with IR=FOLDER and LAUNCHES=FOLDER; needs llvm-22
	@$(BUILD)/bench $(call settings,CPU IR LAUNCHES ONLY FILTER FLAGS RUNS CACHE)

shader-bench: $(BUILD)/shader_bench ## count the ALU groups of the test shaders beside llc's; needs llvm-22
	@$(BUILD)/shader_bench $(call settings,IR CACHE)

fuzz: $(BUILD)/fuzz ## run COUNT random programs from SEED, and shrink those that fail
	@$(BUILD)/fuzz $(call settings,SEED COUNT OUT MAX_FAILURES)

sanitize: ## run the tests under the address and undefined-behaviour sanitizers
	$(MAKE) test BUILD=$(BUILD)/sanitize LINK= \
	    CXXFLAGS='-O1 -g1 -fsanitize=address,undefined -fno-sanitize-recover=all -D_GLIBCXX_ASSERTIONS'

lint: $(addprefix tidy/,$(SOURCES) examples/embed.c) ## run clang-format and clang-tidy on all code
	$(CLANG_FORMAT) --dry-run --Werror $(CODE)

tidy/%:
	$(CLANG_TIDY) --quiet $* -- $(if $(filter %.c,$*),-std=c99 -Iinclude,$(LANGUAGE) $(TESTING))

format: ## format all code
	$(CLANG_FORMAT) -i $(CODE)

clean: ## delete all that was built
	rm -rf $(BUILD)

help: ## list the targets
	@sed -n 's/^\([a-z-]*\):.* ## /\1\t/p' Makefile | expand -t 14

-include $(patsubst %.o,%.d,$(call objects,$(SOURCES)))
