// Conversions that the hardware lacks: those of 64-bit integers, between integers and f64, and to f16.
#pragma once

#include "lower/arithmetic/doubles.h"

namespace terac::lower::arithmetic {

Float to_float(const Word& a, bool is_signed);
Float to_float(const Long& a, bool is_signed);
Double to_double(const Word& a, bool is_signed, bool native);
Double to_double(const Long& a, bool is_signed, bool native);

// From the bits of an f32 or an f64, toward zero. A value out of range gives anything.
template <class To, class From>
To to_integer(const From& bits, bool is_signed);

// In the low half of the word, rounded to nearest even, with denormals. The hardware's rounding is not documented.
Word to_half(const Float& a);
Word to_half(const Double& a);

}  // namespace terac::lower::arithmetic
