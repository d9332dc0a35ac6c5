// Draws a scene with a vertex and a pixel shader, on the simulator.
#pragma once

#include "launch/scene.h"
#include "mc/object.h"
#include "sim/simulator.h"

namespace terac::launch {

struct Drawing {
    struct StageResult {
        sim::Report report;
        unsigned gprs = 0;
    };

    std::vector<uint8_t> pixels;  // red, green and blue, row by row from the top
    StageResult vertex, pixel;
};

// The shaders may be in one object or in two. Throws if the scene does not fit them, if one faults, or if a position or
// a colour comes out undefined.
Drawing draw(const mc::Object& vertex, const mc::Object& pixel, const Scene& scene, const sim::Options& options = {});

}  // namespace terac::launch
