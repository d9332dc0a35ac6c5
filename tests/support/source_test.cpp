#include "support/source.h"

#include <doctest/doctest.h>

#include "support/remarks.h"

using namespace terac;

TEST_CASE("a position renders as its own file, line and column") {
    Sources sources;
    const Source& first = sources.add("a.tir", "one\n");
    const Source& second = sources.add("b.tir", "\xEF\xBB\xBFone\r\n\ttwo three");
    const char* text = second.text().data();

    CHECK(sources.render({Severity::error, second.at(text), "bad"}) == "b.tir:1:1: error: bad\none\n^\n");
    CHECK(sources.render({Severity::warning, second.at(text + 10), "odd", "mend it"}) ==
          "b.tir:2:6: warning: odd\n\ttwo three\n\t    ^\nnote: mend it\n");
    CHECK(sources.render({Severity::error, first.at(first.text().data() + 4), "cut"}) == "a.tir:2:1: error: cut\n");
    CHECK(sources.render({Severity::error, second.whole(), "bad"}) == "b.tir: error: bad\n");
    CHECK(sources.render({Severity::error, {}, "bad"}) == "terac: error: bad\n");
}

TEST_CASE("remarks come out in the order of the input, and only if they are wanted") {
    Sources sources;
    const Source& source = sources.add("a.tir", "one\ntwo three\n\nfour");
    Remarks wanted(true), unwanted;
    for (Remarks* remarks : {&wanted, &unwanted})
        for (const int place : {15, 8, 4, 8})
            remarks->add("slp", source.at(source.text().data() + place), "at ", place);

    CHECK(wanted.render(sources) ==
          "a.tir:2:1: remark: slp: at 4\na.tir:2:5: remark: slp: at 8\n"
          "a.tir:2:5: remark: slp: at 8\na.tir:4:1: remark: slp: at 15\n");
    CHECK(unwanted.render(sources).empty());
}
