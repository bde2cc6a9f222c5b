"""How close counts as equal. A number that only one algorithm needs stays beside it."""

import numpy as np

LAST_DIGIT = 5e-16  # the relative error of one float operation or two
ROUNDING = 1e-14  # that of a short calculation
LEAST_SHARE = 1e-12  # below this, floats cannot tell a share from nothing, nor its complement from 1
NEGLIGIBLE = 1e-9  # a share, or a gap from a whole number, that nobody means
SINGLE_STEP = float(np.finfo(np.float32).eps)  # storing a score in single precision moves it by less than this share
TINY = 1e-300  # stands for 0 where that would be divided by
FAR = 1e300  # stands for infinity, so that differences stay finite and an infinite threshold is never reached
HALF_UP = 1 + 1e-14  # a factor, so that a share, its count and its dots all round a half the same way
