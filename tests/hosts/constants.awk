# Writes an LLVM kernel of nothing but floating-point arithmetic on constants, so that its code shows how a host folds.

function below(n) {
    seed = seed * 16807 % 2147483647
    return seed % n
}

function value(text) {
    print "  %v" ++values " = " text
    return "%v" values
}

function keep(type, text,    result, place) {
    result = value(text)
    place = value("getelementptr i64, ptr addrspace(1) %out, i32 " kept++)
    print "  store " type " " result ", ptr addrspace(1) " place
    return result
}

# The high word of a number: mostly near 1, else any, or at an end of the range, where denormals and NaNs are.
function high_word(exponent_bits,    top, kind, exponent, unit) {
    top = 2 ^ exponent_bits - 1
    kind = below(10)
    exponent = kind < 6 ? (top - 1) / 2 - 30 + below(96) : kind < 8 ? below(top) : kind < 9 ? below(2) : top - below(2)
    unit = 2 ^ (31 - exponent_bits)
    return sprintf("%.0f", below(2) * 2 ^ 31 + exponent * unit + (below(6) ? below(unit) : 0))
}

function long(high,    low, wide) {
    low = below(6) ? below(2 ^ 31 - 1) : 0
    wide = value("shl i64 " high ", 32")
    return value("or i64 " wide ", " low)
}

function number(type) {
    if (type == "float") return value("bitcast i32 " high_word(8) " to float")
    if (below(4) == 0) return value("fadd double 0.0, " sprintf("%d.%d%de%d", below(10), below(1e9), below(1e9), below(80) - 40))
    return value("bitcast i64 " long(high_word(11)) " to double")
}

function exercise(type, suffix, other,    a, b, c, i, product, pair) {
    a = number(type); b = number(type); c = number(type)
    pair = type " " a ", " type " " b
    for (i = 1; i in binary; ++i) keep(type, binary[i] " " type " " a ", " b)
    for (i = 1; i in unary; ++i) keep(type, "call " type " @llvm." unary[i] suffix "(" type " " a ")")
    keep(type, "call " type " @llvm.minnum" suffix "(" pair ")")
    keep(type, "call " type " @llvm.fmuladd" suffix "(" pair ", " type " " c ")")
    keep(type, "call " type " @llvm.fma" suffix "(" pair ", " type " " c ")")
    # What the product loses in rounding, which only a true fused operation finds.
    product = value("fneg " type " " value("fmul " type " " a ", " b))
    keep(type, "call " type " @llvm.fma" suffix "(" pair ", " type " " product ")")
    keep(other, (type == "float" ? "fpext " : "fptrunc ") type " " a " to " other)
    keep("half", "fptrunc " type " " a " to half")
    keep("i64", "fptosi " type " " a " to i64")
    keep("i32", "fptoui " type " " b " to i32")
    keep(type, "sitofp i64 " long(high_word(8)) " to " type)
    keep(type, "uitofp i64 " long(high_word(8)) " to " type)
}

BEGIN {
    seed = 1
    split("fadd fmul fdiv frem", binary)
    split("sqrt rint round floor ceil trunc", unary)
    for (kernel = 0; kernel < 100; ++kernel) {
        print "define amdgpu_kernel void @fold" kernel "(ptr addrspace(1) %out) {"
        for (kept = 0; kept < 400;) {
            exercise("float", ".f32", "double")
            exercise("double", ".f64", "float")
        }
        print "  ret void\n}"
    }
    for (wide = 0; wide < 2; ++wide) {
        type = wide ? "double" : "float"
        start = "declare " type " @llvm."
        suffix = (wide ? ".f64(" : ".f32(") type
        for (i = 1; i in unary; ++i) print start unary[i] suffix ")"
        print start "minnum" suffix ", " type ")"
        print start "fma" suffix ", " type ", " type ")"
        print start "fmuladd" suffix ", " type ", " type ")"
    }
}
