"""Random test functions of eleven families, with 2 to 100 inputs, some inert, some with noise."""
from typing import Callable

import numpy as np
from numpy import cos, exp, log, pi, sin, sqrt
from numpy.random import Generator

from accuracy_functions import UNIT, Function, trajectory

Map = Callable[[np.ndarray], np.ndarray]  # of one row an input, or of one input's values
GRID = (np.arange(200) + 0.5) / 200


def standardised(f: Map, sample: np.ndarray) -> Map:
    values = f(sample)
    mean, sd = values.mean(), values.std()
    return lambda x: (f(x) - mean) / sd


def cube(random: Generator, p: int) -> np.ndarray:
    return random.random((p, 2000))


def curve(random: Generator) -> Map:
    """A smooth function on [0, 1], with mean 0 and variance 1."""
    a, b, sign = random.random(), random.random(), random.choice([-1, 1])
    shapes: list[Map] = [
        lambda u: u,
        lambda u: u + (a - 0.5) * u * u,
        lambda u: (u - a) ** 2,
        lambda u: exp((8 * a - 4) * u),
        lambda u: log(np.abs(u) + 0.03 + a * a),
        lambda u: 1 / (np.abs(u) + 0.15 + a),
        lambda u: sin((2 + 6 * a) * u + 2 * pi * b),
        lambda u: np.tanh((3 + 9 * a) * (u - 0.2 - 0.6 * b)),
        lambda u: exp(-(((u - b) / (0.2 + 0.3 * a)) ** 2)),
        lambda u: np.abs(u) ** (0.5 + 3 * a),
    ]
    shape = shapes[random.integers(len(shapes))]
    return standardised(lambda u: sign * shape(u), GRID)


def sizes(random: Generator, count: int) -> np.ndarray:
    """Unequal weights whose squares sum to 1."""
    weights = exp(random.uniform(0.2, 1.3) * random.standard_normal(count))
    return weights / np.linalg.norm(weights)


def projection(random: Generator, p: int) -> Map:
    """A random direction, scaled to lie mostly in [0, 1]."""
    direction = sizes(random, p) * random.choice([-1, 1], p)
    return lambda x: 0.5 + 0.65 * direction @ (x - 0.5)


def additive(random: Generator, p: int) -> Map:
    curves, weights = [curve(random) for _ in range(p)], sizes(random, p)
    return lambda x: sum(w * h(u) for w, h, u in zip(weights, curves, x))


def smooth(random: Generator, p: int, most: float = 1.2) -> Map:
    main, count = additive(random, p), random.integers(1, min(p, 6) + 1)
    terms = [[(j, curve(random), random.uniform(0, 1))
              for j in random.choice(p, min(p, random.choice([2, 2, 2, 3, 4])), replace=False)]
             for _ in range(count)]
    weights = random.uniform(0.1, most) * sizes(random, count)
    return lambda x: main(x) + sum(
        w * np.prod([(h(x[j]) + c) / sqrt(1 + c * c) for j, h, c in term], axis=0)
        for w, term in zip(weights, terms))


def weak(random: Generator, p: int) -> Map:
    main, bend = additive(random, p), random.uniform(0, 0.15)
    plane = standardised(projection(random, p), cube(random, p))
    return lambda x: main(x) + 1.5 * plane(x) + bend * plane(x) ** 2


def ridged(random: Generator, p: int) -> Map:
    count = random.integers(1, 4)
    parts = [(w, curve(random), projection(random, p)) for w in sizes(random, count)]
    inner, bend = additive(random, p), random.choice([0, 0.05, 0.15])
    return lambda x: sum(w * h(along(x) + bend * inner(x)) for w, h, along in parts)


def peaked(random: Generator, p: int) -> Map:
    count, slope = random.integers(1, 5), random.choice([0, 0.1, 0.4])
    peaks = [(random.choice([1, 1, -1]) * w, random.random((p, 1)),
              random.uniform(2.5, 7) * sizes(random, p)[:, None], random.random() < 0.5)
             for w in sizes(random, count)]

    def bumps(x: np.ndarray) -> np.ndarray:
        squares = [(((x - centre) * rates) ** 2).sum(axis=0) for _, centre, rates, _ in peaks]
        return sum(w * (exp(-r) if light else (1 + r) ** -1.5)
                   for (w, _, _, light), r in zip(peaks, squares))

    main, rest = standardised(bumps, cube(random, p)), additive(random, p)
    return lambda x: main(x) + slope * rest(x)


def oscillating(random: Generator, p: int) -> Map:
    envelope, trend = additive(random, p), additive(random, p)
    depth, slope = random.uniform(0, 0.6), random.choice([0, 0.3, 0.6])
    waves = [(projection(random, p), random.uniform(4, 15), random.uniform(0, 2 * pi))
             for _ in range(random.integers(1, 3))]
    return lambda x: slope * trend(x) + exp(depth * envelope(x)) * np.prod(
        [cos(rate * along(x) + phase) for along, rate, phase in waves], axis=0)


def kinked(random: Generator, p: int) -> Map:
    a, b, c = smooth(random, p, 0.4), additive(random, p), additive(random, p)
    shift, centres, weights = random.uniform(-0.7, 0.7), random.random((p, 1)), sizes(random, p)
    shapes: list[Map] = [
        lambda x: np.maximum(a(x), b(x) + shift),
        lambda x: np.minimum(np.minimum(a(x), b(x)), c(x) + shift),
        lambda x: np.abs(a(x) + shift) + 0.3 * b(x),
        lambda x: np.maximum(a(x) + shift, 0),
        lambda x: (weights @ np.abs(x - centres)) ** (1.5 + shift),
    ]
    return shapes[random.integers(len(shapes))]


def jumping(random: Generator, p: int) -> Map:
    a, b, edge = smooth(random, p, 0.4), additive(random, p), additive(random, min(p, 3))
    at, cut, height = random.uniform(-0.8, 0.8), random.uniform(0.2, 0.8), random.uniform(0.7, 3)
    shapes: list[Map] = [
        lambda x: a(x) + height * (edge(x) > at),
        lambda x: np.where(edge(x) > at, a(x), b(x) + height),
        lambda x: a(x) + (x[0] > cut) * (height + b(x)),
        lambda x: 1.0 * (a(x) > at),
    ]
    return shapes[random.integers(len(shapes))]


def product(random: Generator, p: int) -> Map:
    factors = [(c, curve(random)) for c in random.uniform(0.6, 1.6) * sizes(random, p)]
    rest, slope = additive(random, p), random.choice([0, 0, 0.3])
    return lambda x: np.prod([1 + c * h(u) for (c, h), u in zip(factors, x)], axis=0) + slope * rest(x)


def expression(random: Generator, leaves: list[int]) -> Map:
    """A formula in positive quantities near 1, as an engineer might write."""
    if len(leaves) == 1:
        power = random.choice([1, 1, 1, 1, 2, 0.5, 3])
        return lambda x: x[leaves[0]] ** power
    cut, w = random.integers(1, len(leaves)), random.uniform(0.25, 0.75)
    a, b = expression(random, leaves[:cut]), expression(random, leaves[cut:])
    shapes: list[Map] = [
        lambda x: a(x) * b(x),
        lambda x: a(x) / b(x),
        lambda x: w * a(x) + (1 - w) * b(x),
        lambda x: np.hypot(a(x), b(x)) / sqrt(2),
        lambda x: 2 / (1 / a(x) + 1 / b(x)),
        lambda x: a(x) * log(1 + 1.7 * b(x)),
        lambda x: sqrt((a(x) - b(x)) ** 2 + w),
    ]
    return shapes[random.integers(len(shapes))]


def law(random: Generator, p: int) -> Map:
    leaves = list(random.permutation(np.r_[np.arange(p), random.integers(p, size=p // 2)]))
    cut = random.integers(1, len(leaves)) if random.random() < 0.4 else len(leaves)
    a = expression(random, leaves[:cut])
    b = expression(random, leaves[cut:]) if leaves[cut:] else lambda x: 0 * x[0]
    return lambda x: a(x) - b(x)


def physical(random: Generator, p: int) -> Map:
    f, spans = law(random, p), random.uniform(0.15, 1, (p, 1)) * random.uniform(0.4, 0.9)
    return lambda x: f(1 + spans * (2 * x - 1))


def dynamic(random: Generator, p: int) -> Map:
    """A differential equation whose five rates are each a product of some inputs."""
    loads = np.zeros((5, p))
    loads[random.permutation(max(p, 5))[:p] % 5, np.arange(p)] = random.uniform(0.4, 1.5, p)
    loads *= random.choice([-1, 1], p) * min(1, sqrt(7 / p))
    system, summary, time = random.integers(4), random.integers(3), random.uniform(0.5, 1)

    def solve(x: np.ndarray) -> np.ndarray:
        a, b, c, d, e = exp(loads @ (x - 0.5))
        slope, start, duration = [
            (lambda i, s: (2 * a * s * i - b * i, 0.05 * c * (1 - s - i) - 2 * a * s * i),
             (0.005 * d, 0.9 / (1 + 0.1 * e)), 8),
            (lambda u, v: (v, 0.5 * d - a * u - 0.3 * b * v - 0.3 * c * u**3), (e, 0.0), 7),
            (lambda u, v: (u * (a - 0.6 * b * v), v * (0.5 * c * u - d)), (e, 1.0), 5),
            (lambda u, v: (a * v - b * u / (0.4 * c + u), -a * v * (1 + 0.3 * d * u)), (0.0, e), 3),
        ][system]
        states = trajectory(slope, start, time * duration, 20)[:, 0]
        return [states[-1], states.max(axis=0), states.mean(axis=0)][summary]

    return solve


def heavy(random: Generator, p: int) -> Map:
    inner, rate = standardised(smooth(random, p, 0.4), cube(random, p)), random.uniform(0.6, 1.2)
    shapes: list[Map] = [lambda x: exp(rate * inner(x)),
                         lambda x: -np.logaddexp(0, 2 * inner(x)) ** (1 + rate),
                         lambda x: np.sinh(rate * inner(x))]
    return shapes[random.integers(len(shapes))]


def long_tailed(random: Generator) -> tuple:
    spread = random.uniform(0.1, 0.4)
    return [("lognormal", 0.0, spread), ("gumbel", 1.0, spread / 2), ("weibull", 1.3 / spread, 1.0),
            ("normal", 1.0, spread / 3)][random.integers(4)]


FAMILIES = [smooth, ridged, peaked, oscillating, kinked, jumping, product, physical, dynamic,
            heavy, weak]


def draw(seed: int, number: int) -> Function:
    """The families take turns, and one round in three has noise."""
    random, family = np.random.default_rng([seed, number]), FAMILIES[number % len(FAMILIES)]
    p = int(random.choice([2, 2, 3, 3, 4, 5, 6, 7, 8, 10, 12, 15, 20]))
    if family is weak:
        p = int(random.choice([25, 30, 50, 100]))
    inert = int(random.integers(1, p - 1)) if 3 < p < 25 and random.random() < 0.45 else 0
    laws, f = [UNIT] * (p - inert), family(random, p - inert)
    if family is heavy and random.random() < 0.5:
        laws, f = [long_tailed(random) for _ in laws], law(random, p - inert)
    noisy = number // len(FAMILIES) % 3 == 2
    noise = exp(random.uniform(log(0.02), log(0.4))) if noisy else 0.0
    return Function(family.__name__, laws, inert, noise, lambda *x: f(np.array(x)))


def functions(seed: int, count: int) -> dict[str, Function]:
    drawn = [draw(seed, number) for number in range(count)]
    return {f"{f.role}{number // len(FAMILIES) + 1}": f for number, f in enumerate(drawn)}
