/* The arithmetic of kernels/cpu/fixed.h, on 32-bit words. */

FUNCTION int saturate(int value)
{
    return iclip(value, -32768, 32767);
}

FUNCTION int low_half(int value)
{
    return to_int(to_uint(value) << 16) >> 16;
}

FUNCTION int round_shift(int value, int bits)
{
    return (value + (1 << bits >> 1)) >> bits;
}

FUNCTION int times(int value, int fraction)
{
    return round_shift(value * fraction, 15);
}

/* Of numbers that are not negative. */
FUNCTION int quotient(int value, int divisor)
{
    return to_int(to_uint(value) / to_uint(divisor));
}

/* Towards zero, which GLSL does not promise. The divisor is positive. */
FUNCTION int divide(int value, int divisor)
{
    const int size = quotient(iabs(value), divisor);
    return value < 0 ? -size : size;
}
