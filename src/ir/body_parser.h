// Reads the body of a function in the text form.
#pragma once

#include <unordered_map>

#include "ir/module.h"
#include "ir/tokens.h"

namespace terac::ir {

// A module whose declarations have all been read, and their names.
struct ModuleScope {
    Module module;
    std::unordered_map<std::string, Symbol> variables;
    std::unordered_map<std::string, FunctionId> functions;

    Symbol variable(const Tokens& in, const Token& name) const;
    FunctionId function(const Tokens& in, const Token& name) const;
};

// `in` stands at the first line of the body, and a '}' is known to follow.
Function parse_body(Tokens& in, const ModuleScope& scope, const Signature& signature);

}  // namespace terac::ir
