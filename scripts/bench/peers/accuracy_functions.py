"""The functions of the accuracy benchmark, written apart from Sobolab so that their truth is too.

Each takes one array an active input. `role` is its family in the report: "paper" for the paper's
three, "tuning" for those on which the single surrogates' defaults were chosen, and "held".
"""
from dataclasses import dataclass
from typing import Callable

import numpy as np
from numpy import cos, exp, log, pi, sin, sqrt

UNIT = ("uniform", 0, 1)
FUNCTIONS = {}


@dataclass
class Function:
    role: str
    active: list
    inert: int
    noise: float  # as a share of the variance of y
    evaluate: Callable
    factor: Callable = None  # factor(j, x), for a product of one-input factors

    @property
    def laws(self):
        return self.active + [UNIT] * self.inert

    def __call__(self, x):
        return self.evaluate(*x.T[: len(self.active)])


def function(role, laws, inert=0, noise=0.0):
    def register(evaluate):
        FUNCTIONS[evaluate.__name__] = Function(role, laws, inert, noise, evaluate)

    return register


def product(laws):
    def register(factor):
        def evaluate(*x):
            return np.prod([factor(j, column) for j, column in enumerate(x)], axis=0)

        FUNCTIONS[factor.__name__] = Function("paper", laws, 0, 0.0, evaluate, factor)

    return register


def box(*limits):
    return [("uniform", low, high) for low, high in limits]


def trajectory(slope, state, duration, steps=40):
    """The states of an ordinary differential equation, by the classical Runge-Kutta method."""
    state, h, states = np.array(np.broadcast_arrays(*state)), duration / steps, []
    for _ in range(steps):
        a = np.array(slope(*state))
        b = np.array(slope(*(state + h / 2 * a)))
        c = np.array(slope(*(state + h / 2 * b)))
        state = state + h / 6 * (a + 2 * b + 2 * c + np.array(slope(*(state + h * c))))
        states.append(state)
    return np.array(states)


@product([UNIT] * 15)
def g(j, x):
    return (abs(4 * x - 2) + (j - 1) / 2) / (1 + (j - 1) / 2)


@product([("uniform", -1, 1)] * 20)
def gaussian(j, x):
    return 1.2 * exp(-((x - (0.4, 0.3, 0.2, 0.1)[j % 4]) ** 2) / (0.5, 1, 2.5, 3, 5)[j // 4])


@product([UNIT] * 10)
def oscillatory(j, x):
    c, d = (1, 1, 2, 2, 2, 3, 3, 10, 10, 10)[j], (5, 5, 2, 2, 2, 1, 1, 1, -1, -1)[j]
    return 1000**0.1 * (exp(d * x) * sin(2 * pi * c * x) ** 2 + 0.3)


@function("tuning", [("uniform", -pi, pi)] * 3)
def ishigami(a, b, c):
    return sin(a) * (1 + 0.1 * c**4) + 7 * sin(b) ** 2


@function("tuning", [UNIT] * 5, inert=5)
def friedman(a, b, c, d, e):
    return 10 * sin(pi * a * b) + 20 * (c - 0.5) ** 2 + 10 * d + 5 * e


@function("tuning", box((0.05, 0.15), (100, 50000), (63070, 115600), (990, 1110), (63.1, 116),
                        (700, 820), (1120, 1680), (9855, 12045)))
def borehole(rw, r, tu, hu, tl, hl, length, kw):
    ratio = log(r / rw)
    return 2 * pi * tu * (hu - hl) / (ratio * (1 + 2 * length * tu / (ratio * rw**2 * kw) + tu / tl))


@function("tuning", box((30, 60), (0.005, 0.02), (0.002, 0.01), (1000, 5000), (90000, 110000),
                        (290, 296), (340, 360)))
def piston(mass, area, v0, k, p0, ta, t0):
    force, gas = p0 * area + 19.62 * mass - k * v0 / area, p0 * v0 * ta / t0
    volume = area / (2 * k) * (sqrt(force**2 + 4 * k * gas) - force)
    return 2 * pi * sqrt(mass / (k + area**2 * gas / volume**2))


@function("tuning", [UNIT] * 6)
def ridge(a, b, c, d, e, f):
    return sin(3 * a + 2.2 * b - 1.5 * c + d + 0.5 * e) + 0.3 * f


@function("tuning", [UNIT] * 5, inert=1)
def kinks(a, b, c, d, e):
    return np.maximum(a + 0.5 * b, 2.5 * c * d) + 0.7 * abs(e - a)


@function("tuning", [UNIT] * 5)
def jumps(a, b, c, d, e):
    return 1.2 * (a + b > 1.1) + 2 * c * (d > 0.37) + e**2


@function("tuning", box((0.5, 2), (0.05, 0.5), (1, 3), (0, 1), (0.5, 1.5)))
def duffing(mass, damping, stiffness, cubic, start):
    def slope(x, v):
        return v, -(damping * v + stiffness * x + cubic * x**3) / mass

    return trajectory(slope, (start, 0.0), 3)[-1, 0]


@function("tuning", [("lognormal", 0, 0.6), ("gumbel", 2, 0.5), ("gamma", 4, 0.5),
                     ("normal", 3, 0.4), ("weibull", 1.5, 1), UNIT])
def skewed(a, b, c, d, e, f):
    return sqrt(a**2 + b**2) * d / (1 + c) + log(1 + a * e) * 2 + f


@function("tuning", [UNIT] * 5, inert=25, noise=0.15)
def noisy_sparse(a, b, c, d, e):
    return 4 / (1 + exp(-8 * (a + b - 1))) + 3 * cos(3 * c * d) + 2 * e


@function("tuning", [UNIT] * 8, noise=0.03)
def two_peaks(*x):
    near = sum((v - 0.3) ** 2 * 5 / (1 + j) for j, v in enumerate(x))
    far = sum((v - 0.8) ** 2 * 3 / (1 + j) for j, v in enumerate(reversed(x)))
    return exp(-near) + 0.8 * exp(-far)


@function("held", box((150, 200), (220, 300), (6, 10), (-10, 10), (16, 45), (0.5, 1), (0.08, 0.18),
                      (2.5, 6), (1700, 2500), (0.025, 0.08)))
def wing_weight(area, fuel, aspect, sweep, pressure, taper, thickness, load, weight, paint):
    c = cos(np.radians(sweep))
    return area * paint + (0.036 * area**0.758 * fuel**0.0035 * (aspect / c**2) ** 0.6
                           * pressure**0.006 * taper**0.04 * (100 * thickness / c) ** -0.3
                           * (load * weight) ** 0.49)


@function("held", [UNIT] * 4 + [("uniform", 0, 2 * pi)] * 4)
def robot_arm(*x):
    return abs(sum(length * exp(1j * angle) for length, angle in zip(x, np.cumsum(x[4:], axis=0))))


@function("held", box((0.15, 0.6), (0.08, 0.25), (0.001, 0.02), (0, 0.5), (0.2, 0.8)))
def epidemic(contact, recovery, seeded, immune, onset):
    def slope(s, e, i):
        return -contact * s * i, contact * s * i - onset * e, onset * e - recovery * i

    return trajectory(slope, (1 - immune - seeded, 0.0, seeded), 100, 50)[:, 2].max(axis=0)


@function("held", box((0.6, 1.4), (0.3, 0.7), (0.5, 1.1), (0.2, 0.4), (1, 3), (1, 2)))
def predators(birth, hunting, death, growth, prey, hunters):
    def slope(x, y):
        return x * (birth - hunting * y), y * (growth * x - death)

    return trajectory(slope, (prey, hunters), 5)[-1, 0]


@function("held", [UNIT] * 6)
def corner_peak(*x):
    return (1 + sum(v * 0.9 / (1 + j) for j, v in enumerate(x))) ** -7.0


@function("held", [UNIT] * 5, inert=3)
def regimes(a, b, c, d, e):
    return np.where(a < 0.3 + 0.3 * b, 2 * c + d * e, 2.5 - sin(3 * d) + 0.5 * c)


@function("held", [("lognormal", 1.6, 0.15), ("weibull", 6, 5.5), ("normal", 5.5, 0.8),
                   ("gumbel", 1.5, 0.35), ("gamma", 3, 0.3), ("triangular", 0.8, 1, 1.4)], inert=2)
def weakest_link(a, b, c, load, extra, factor):
    return np.minimum(np.minimum(a, b), c) - factor * np.hypot(load, extra)


@function("held", [UNIT] * 7, inert=43)
def many_inert(a, b, c, d, e, f, h):
    return log(1 + exp(4 * (a - b) + 2 * c)) + np.tanh(3 * (d + e - 1)) + f * h


@function("held", box((0.5, 3), (0.1, 2), (0.2, 1), (0, 2), (0.3, 1.5)), inert=2, noise=0.3)
def noisy_enzyme(rate, substrate, affinity, inhibitor, binding):
    return rate * substrate / (substrate + affinity * (1 + inhibitor / binding))


@function("held", [("normal", 0, 1)] * 8)
def normal_mix(*x):
    return (sum((1 - 0.12 * j) * v + 0.6 * sin(v + j) for j, v in enumerate(x))
            + 0.8 * x[0] * x[3] - 0.5 * x[1] * x[6] + cos(x[2] + x[4]))
