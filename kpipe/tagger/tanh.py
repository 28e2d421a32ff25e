"""tanh, of which the tagger takes ten for each unit and word.

NumPy's own is quick with AVX-512 and on ARM. With AVX2 it looks its coefficients up in tables, and then
a ratio of two polynomials, in fifteen passes over the array, is over twice as fast.
"""

import numpy as np
from numpy.lib.introspect import opt_func_info

from kpipe.text.arrays import Floats

# tanh(x) is within 1e-6 of x P(x²) / Q(x²), by a minimax fit up to the limit, beyond which it is flat.
_LIMIT = 7.0
_P = np.array([0.027607505781, 15.995794508, 864.23603355, 7025.0545225], np.float32)
_Q = np.array([1.0, 148.03270554, 3205.8266320, 7025.0848298], np.float32)
_FEW = 8192  # for fewer values, fifteen calls cost more than they save
_NUMPY_USES_AVX2 = any(
    "AVX2" in kernel["current"] or "X86_V3" in kernel["current"]
    for kernel in opt_func_info("^tanh$", "float32").get("tanh", {}).values()
)


def tanh_in_place(values: Floats) -> None:
    """Replace each value of a float32 array with its tanh, in the way that is quickest here."""
    if _NUMPY_USES_AVX2 and values.size > _FEW:
        rational_tanh_in_place(values)
    else:
        np.tanh(values, out=values)


def rational_tanh_in_place(x: Floats) -> None:
    """`tanh_in_place` by the two polynomials, each in Horner's form."""
    x.clip(-_LIMIT, _LIMIT, out=x)
    squares = np.square(x)
    polynomial = squares * _P[0]
    for coefficient in _P[1:-1]:
        polynomial += coefficient
        polynomial *= squares
    polynomial += _P[-1]
    x *= polynomial
    np.add(squares, _Q[1], out=polynomial)  # since Q's first coefficient is 1
    for coefficient in _Q[2:]:
        polynomial *= squares
        polynomial += coefficient
    x /= polynomial
