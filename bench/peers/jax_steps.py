#!/usr/bin/env python3
"""Some of the train/ and field/ benchmarks with each whole step compiled by JAX. Run it like field_steps.py.

Compiling is not timed. Where a step has a loop, JAX gets `lax.scan`, plain or unrolled twice, whichever
is faster: `wave` unrolled in full does not compile in five minutes.
"""

from collections.abc import Callable, Iterator
from itertools import pairwise
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from timing import Step, report

Tree = Any
rng = np.random.default_rng(0)


def randn(*shape: int) -> jax.Array:
    return jnp.asarray(rng.standard_normal(shape), jnp.float32)


def layers(*widths: int) -> Tree:
    return [(randn(a, b) / a**0.5, randn(b) / a**0.5) for a, b in pairwise(widths)]


def apply(net: Tree, x: jax.Array, activation: Callable[[jax.Array], jax.Array]) -> jax.Array:
    for weight, bias in net[:-1]:
        x = activation(x @ weight + bias)
    return x @ net[-1][0] + net[-1][1]


def gradient(loss: Callable[..., jax.Array], *arguments: Tree) -> Step:
    compiled = jax.jit(jax.grad(loss))
    return lambda: jax.block_until_ready(compiled(*arguments))


def adam(loss: Callable[..., jax.Array], weights: Tree, *data: Tree, max_norm: float | None = None) -> Step:
    def update(state: Tree, *data: Tree) -> Tree:
        w, m, v, t = state
        g = jax.grad(loss)(w, *data)
        if max_norm:
            norm = jnp.sqrt(sum(jnp.vdot(x, x) for x in jax.tree.leaves(g)))
            g = jax.tree.map(lambda x: x * jnp.minimum(1, max_norm / (norm + 1e-6)), g)
        m = jax.tree.map(lambda m, g: 0.9 * m + 0.1 * g, m, g)
        v = jax.tree.map(lambda v, g: 0.999 * v + 0.001 * g * g, v, g)
        a, b = 1e-4 / (1 - 0.9**t), 1 / (1 - 0.999**t)
        return jax.tree.map(lambda w, m, v: w - a * m / (jnp.sqrt(b * v) + 1e-8), w, m, v), m, v, t + 1

    compiled = jax.jit(update, donate_argnums=0)
    state = [(weights, *(jax.tree.map(jnp.zeros_like, weights) for _ in "mv"), jnp.float32(1))]

    def step() -> None:
        state[0] = jax.block_until_ready(compiled(state[0], *data))

    return step


def cross_entropy(scores: jax.Array, y: jax.Array) -> jax.Array:
    return -jnp.take_along_axis(jax.nn.log_softmax(scores), y[..., None], -1).mean()


def chain() -> Iterator[Step]:
    def loss(xw: Tree) -> jax.Array:
        return jax.lax.scan(lambda y, _: (jnp.sin(y + xw[1]), None), xw[0], length=500)[0].sum()

    yield gradient(loss, (randn(4), randn(4)))


def pinn() -> Iterator[Step]:
    def loss(net: Tree, x: jax.Array) -> jax.Array:
        du = jax.grad(lambda x: apply(net, x, jnp.tanh).sum())
        return jnp.square(jax.grad(lambda x: du(x).sum())(x) + jnp.sin(x)).mean()

    yield adam(loss, layers(1, 32, 32, 1), randn(128, 1))


def mlp() -> Iterator[Step]:
    def loss(net: Tree, x: jax.Array, y: jax.Array) -> jax.Array:
        return cross_entropy(apply(net, x, jax.nn.relu), y)

    yield adam(loss, layers(784, 256, 128, 10), randn(64, 784), jnp.asarray(rng.integers(10, size=64)))


def wave(side: int = 128, steps: int = 100) -> Iterator[Step]:
    for unroll in (1, 2):

        def loss(speed: jax.Array, start: jax.Array, seen: jax.Array, unroll: int = unroll) -> jax.Array:
            def advance(pair: Tree, _: None) -> Tree:
                before, now = pair
                p = jnp.pad(now, 1)
                laplacian = p[2:, 1:-1] + p[:-2, 1:-1] + p[1:-1, 2:] + p[1:-1, :-2] - 4 * now
                return (now, 2 * now - before + speed * speed * laplacian), None

            return jnp.square(jax.lax.scan(advance, (start, start), length=steps, unroll=unroll)[0][1] - seen).mean()

        yield gradient(loss, jnp.full((side, side), 0.4, jnp.float32), randn(side, side), randn(side, side))


def greeks(paths: int = 50_000, steps: int = 50) -> Iterator[Step]:
    jax.config.update("jax_enable_x64", True)
    dt = 1 / steps
    for unroll in (1, 2):

        def value(market: Tree, noise: jax.Array, unroll: int = unroll) -> jax.Array:
            spot, rate, vol = market

            def advance(pair: Tree, z: jax.Array) -> Tree:
                price = pair[0] * jnp.exp((rate - 0.5 * vol * vol) * dt + vol * dt**0.5 * z)
                return (price, pair[1] + price), None

            total = jax.lax.scan(advance, (jnp.full(paths, spot), jnp.zeros(paths)), noise, unroll=unroll)[0][1]
            return jnp.exp(-rate) * jax.nn.relu(total / steps - 100).mean()

        yield gradient(
            value, tuple(map(jnp.float64, (100, 0.03, 0.2))), jnp.asarray(rng.standard_normal((steps, paths)))
        )
    jax.config.update("jax_enable_x64", False)


def forces(atoms: int = 96, width: int = 32) -> Iterator[Step]:
    def energy(x: jax.Array, net: Tree) -> jax.Array:
        apart = x[None] - x[:, None]
        r = jnp.sqrt((apart * apart).sum(-1, keepdims=True) + 1e-6)
        basis = jnp.exp(-4 * jnp.square(r - jnp.linspace(0, 4, 16)))
        return (apply(net, basis, jax.nn.silu) * jax.nn.sigmoid(8 - 2 * r)).sum()

    def loss(net: Tree, x: jax.Array, wanted: jax.Array) -> jax.Array:
        return jnp.square(jax.grad(energy)(x, net) + wanted).mean()

    yield adam(loss, layers(16, width, 1), randn(atoms, 3), randn(atoms, 3))


def ppo(batch: int = 64, width: int = 64) -> Iterator[Step]:
    def loss(weights: Tree, seen: jax.Array, actions: jax.Array, rest: jax.Array) -> jax.Array:
        (actor, critic, log_std), (old, advantages, returns) = weights, rest
        z = (actions - apply(actor, seen, jnp.tanh)) * jnp.exp(-log_std)
        ratio = jnp.exp((-0.5 * z * z - log_std).sum(1) - old)
        gain = (advantages - advantages.mean()) / (advantages.std(ddof=1) + 1e-8)
        policy = -jnp.minimum(ratio * gain, ratio.clip(0.8, 1.2) * gain).mean()
        return policy + 0.5 * jnp.square(apply(critic, seen, jnp.tanh)[:, 0] - returns).mean() - 0.01 * log_std.sum()

    weights = layers(17, width, width, 6), layers(17, width, width, 1), jnp.zeros(6)
    yield adam(loss, weights, randn(batch, 17), randn(batch, 6), randn(3, batch), max_norm=0.5)


def gnn(nodes: int = 10_000, edges: int = 100_000, width: int = 64) -> Iterator[Step]:
    def loss(net: Tree, h: jax.Array, y: jax.Array, ends: jax.Array, weight: jax.Array) -> jax.Array:
        for w, b in net:
            h = jax.nn.relu(h.at[ends[1]].add(h[ends[0]] * weight) @ w + b)
        return cross_entropy(h, y)

    y, ends = jnp.asarray(rng.integers(width, size=nodes)), jnp.asarray(rng.integers(nodes, size=(2, edges)))
    yield adam(loss, layers(*[width] * 4), randn(nodes, width), y, ends, jnp.abs(randn(edges, 1)) * 0.05)


WORKLOADS: list[Callable[..., Iterator[Step]]] = [chain, pinn, mlp, wave, greeks, forces, ppo, gnn]


def variants(name: str) -> Iterator[Step]:
    _, workload, *sizes = name.split("/")
    return {make.__name__: make for make in WORKLOADS}[workload](*map(int, sizes))


def set_up(device: str) -> Step:
    jax.config.update("jax_platforms", device)
    return lambda: None  # each step waits for its own results


if __name__ == "__main__":
    report(variants, set_up, __doc__)
