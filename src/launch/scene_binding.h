// Matches what a scene gives with what a shader's interface takes. Each throws if the two do not fit.
#pragma once

#include "launch/scene.h"

namespace terac::launch {

// Every line of the scene must be about something that one of the shaders has.
void require_takers(const Scene& scene, const shader::Interface& vertex, const shader::Interface& pixel);

shader::Bindings bind(const Scene& scene, Stage stage, const shader::Interface& interface);
std::vector<shader::Vertex> vertices_of(const Scene& scene, const shader::Interface& interface);

}  // namespace terac::launch
