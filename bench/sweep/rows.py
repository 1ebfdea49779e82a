"""Every op, in the dtypes and layouts that people use it in. A test fails if a public op is not called here."""

import re
from dataclasses import replace

from row import Input, Row, between, calls, channels_last, dominant, indices, mask, rows, transposed

REALS = "float32 float64"
LAYERS = "float32 bfloat16"
FLOATS = "float32 float64 bfloat16"
INTEGERS = "uint8 int32 int64"
ALL_FLOATS = f"{FLOATS} float16"
NUMBERS = f"{ALL_FLOATS} {INTEGERS}"
SIZES = "float32 float64 bfloat16 uint8"  # for ops that only move elements

M, THIN, LONG, IMAGES = (1000, 1000), (300000, 3), (1000000,), (16, 64, 32, 32)
POSITIVE, UNIT = between(0.25, 2.25, M), between(0.05, 0.95, M)


def unary() -> list[Row]:
    return [
        *rows(calls("exp sin cos tan atan sinh cosh expm1 erf erfc", "x"), REALS, x=M),
        *rows(calls("log log2 log10 log1p sqrt rsqrt reciprocal", "x"), REALS, x=POSITIVE),
        *rows(calls("asin acos", "x"), REALS, x=UNIT),
        *rows(calls("sign floor ceil round trunc square", "x"), x=M),
        *rows(calls("neg abs", "x"), "float32 float64 int32", x=M),
        *rows(calls("exp sin square", "x"), "bfloat16 float16", x=M),
        *rows(calls("relu tanh sigmoid gelu silu", "x"), ALL_FLOATS, x=M),
        *rows(calls("logsigmoid mish glu leaky_relu elu selu softplus", "x"), REALS, x=M),
        *rows([*calls("hardtanh relu6 hardsigmoid hardswish", "x"), "gelu(x, approximate='tanh')"], LAYERS, x=M),
        *rows("prelu(x, w)", x=IMAGES, w=(64,)),
        *rows(calls("exp relu", "x"), x=transposed(M)),
        *rows(calls("isnan isinf isfinite nan_to_num", "x"), REALS, x=M),
    ]


def binary() -> list[Row]:
    divisors = between(1, 9, M)
    return [
        *rows(["add(a, b)", "sub(a, b)", "mul(a, b)", "a * b + a", "maximum(a, b)", "lt(a, b)"], NUMBERS, a=M, b=M),
        *rows([*calls("eq ne le gt ge minimum", "a, b"), "where(a > b, a, b)"], "float32 int32", a=M, b=M),
        *rows(["x * 3 + 1", "x > 2", "clamp(x, 1, 3)"], "float32 float64 bfloat16 uint8 int32", x=M),
        *rows(["clamp_min(x, 0.5)", "clamp_max(x, 0.5)"], x=M),
        *rows("clamp(x, a, b)", x=M, a=between(-2, -1, M), b=POSITIVE),
        *rows("div(a, b)", f"{FLOATS} uint8", a=M, b=divisors),
        *rows(calls("floor_divide remainder fmod", "c_a, c_b"), f"{REALS} int32 int64", c_a=M, c_b=divisors),
        *rows(["c_x % 7", "floor_divide(c_x, 7)"], f"{REALS} {INTEGERS}", c_x=M),
        *rows(["pow(x, 2)", "pow(x, 3)", "pow(x, 1.7)", "pow(2.5, x)"], REALS, x=POSITIVE),
        *rows("pow(a, b)", REALS, a=POSITIVE, b=M),
        *rows("pow(x, 2)", "int32 int64", x=M),
        *rows("atan2(a, b)", REALS, a=M, b=M),
        *rows(
            [*calls("logical_and logical_or logical_xor", "a, b"), "logical_not(a)", "(a & b) | ~a"], "bool", a=M, b=M
        ),
        *rows(["isclose(a, b)", "tensor(allclose(a, b))", "tensor(equal(a, a))"], a=M, b=M),
        *rows(["where(keep, a, b)", "masked_fill(a, keep, 2)"], f"{SIZES} int64", keep=mask(M), a=M, b=M),
        *rows("a * keep", FLOATS, a=M, keep=mask(M)),
        *rows("a * b", FLOATS, a=THIN, b=(THIN[0], 1)),
        *rows("a + b", FLOATS, a=THIN, b=(3,)),
        *rows("a + b", FLOATS, a=M, b=transposed(M)),
        *rows("a * b", a=(1000, 1), b=(1, 1000)),
        *rows("a - b", a=(500, 1, 3), b=(1, 500, 3)),
        *rows("a * b", a=IMAGES, b=(64, 1, 1)),
        *rows("a * b", a=channels_last(IMAGES), b=(64, 1, 1)),
        *rows("a + b", a=channels_last(IMAGES), b=IMAGES),
        *rows(calls("x.to", "float32"), "bool uint8 int32 int64 bfloat16 float16 float64", x=M),
        *rows([f"x.to({dtype})" for dtype in ("bool", "uint8", "int32", "int64", "bfloat16", "float16")], x=POSITIVE),
        *rows("permute(x, (0, 3, 1, 2)).to(float32) / 255", "uint8", x=(16, 128, 128, 3)),
    ]


def writes() -> list[Row]:
    changes = [
        *calls("y.add_ y.mul_ y.copy_", "b"),
        *calls("relu_ sigmoid_ tanh_ leaky_relu_ elu_ hardtanh_ silu_", "y"),
        "y.fill_(2)", "clamp_(y, -1, 1)", "scale_(y, 0.5)", "y.tril_()", "y[1:900:2] = b[1:900:2]",
    ]  # fmt: skip
    return [
        *rows([f"y = a * b; {change}; y" for change in changes], a=M, b=M),
        *rows("y = c_a.clone(); axpby_(y, 0.5, c_b, 2); y", c_a=M, c_b=M),
        *rows(
            [f"y = x.clone(); {change}; y" for change in ("y.masked_fill_(keep, 0)", "y[keep] = 0", "y[keep] += 1")],
            x=M,
            keep=mask(M),
        ),
    ]


def reductions() -> list[Row]:
    along_rows = [*calls("sum mean amax var stddev logsumexp softmax log_softmax cumsum", "x, 1"), "norm(x, 1, p=2)"]
    along_rows += ["max(x, 1).values", "argmax(x, 1)"]
    return [
        *rows(along_rows, FLOATS, x=M),
        *rows(along_rows, x=THIN),
        *rows([program.replace("x, 1", "x, 0") for program in along_rows], x=M),
        *rows(calls("sum mean amax var cumsum", "x, 0"), x=THIN),
        *rows([*calls("sum mean max min var norm argmax argmin", "x"), "cumsum(x, 0)", "softmax(x, 0)"], x=LONG),
        *rows(["amin(x, 1)", "min(x, 1).values", "norm(x, 1, p=1)", "normalize(x)"], x=M),
        *rows(["sum(x, 1)", "softmax(x, 1)"], x=transposed(M)),
        *rows(["sum(x)", "sum(x, 1)", "sum(x, 0)", "amax(x, 1)", "cumsum(x, 1)"], f"bool {INTEGERS}", x=M),
        *rows("argmax(x, 1)", INTEGERS, x=M),
        *rows(["any(x)", "all(x)", "any(x, 1)", "all(x, 0)"], "bool", x=M),
        *rows(["prod(x, 1)", "prod(x, 0)", "cumprod(x, 1)"], REALS, x=between(0.95, 1.05, M)),
        *rows("prod(x, 1)", x=THIN),
        *rows("prod(x, 1)", x=between(0, 1, (500, 2000))),  # which leaves the range
        *rows(["mean(x, (2, 3))", "sum(x, (0, 2, 3))", "softmax(x, 1)", "argmax(x, 1)"], x=IMAGES),
        *rows(["mean(x, (2, 3))", "sum(x, (0, 2, 3))", "softmax(x, 1)"], x=channels_last(IMAGES)),
        *rows("normalize(x)", x=THIN),
        *rows("cosine_similarity(a, b)", a=M, b=M),
    ]


def indexing() -> list[Row]:
    untied = Input(M, values="permutation")  # PyTorch leaves the order of equals open
    by_rows = ["index_add(x, 0, i, s)", "index_copy(x, 0, i, s)", "index_fill(x, 0, i, 2)"]
    return [
        *rows(["gather(x, 1, i)", "gather(x, 0, i)"], f"{FLOATS} int64", x=M, i=indices(1000, M)),
        *rows(
            ["scatter(x, 1, i, 2)", "scatter_add(x, 1, i, s)", "scatter_add(x, 0, i, s)"], x=M, i=indices(1000, M), s=M
        ),
        *rows(["index_select(x, 0, i)", "index_select(x, 1, i)", "x[i]"], SIZES, x=M, i=indices(1000, (1000,))),
        *rows("x[i]", x=THIN, i=indices(THIN[0], THIN[:1])),
        *rows("x[i]", x=LONG, i=indices(LONG[0], LONG)),
        *rows(by_rows, x=M, i=Input((1000,), dtype="int64", values="permutation"), s=M),
        *rows("index_add(x, 0, i, s)", x=(10000, 3), i=indices(10000, THIN[:1]), s=THIN),
        *rows("index_add(x, 0, i, s)", x=(10000,), i=indices(10000, LONG), s=LONG),
        *rows(
            ["x[i, j]", "index_put(x, (i, j), tensor(2.0))"], x=M, i=indices(1000, (5000,)), j=indices(1000, (5000,))
        ),
        *rows("x[keep]", "float32 int64", x=M, keep=mask(M)),
        *rows("index(x, (keep,))", x=THIN, keep=mask(THIN[:1])),
        *rows("nonzero(x)", "bool", x=M),
        *rows("embedding(i, w)", LAYERS, i=indices(30000, (16, 128)), w=(30000, 128)),
        *rows("one_hot(i, 100)", "int64", i=indices(100, (10000,))),
        *rows(["sort(x, dim=1).values", "topk(x, 10, dim=1).values"], f"{REALS} int64", x=untied),
        *rows(["sort(x, dim=0).values", "argsort(x, dim=1)"], x=untied),
        *rows(["sort(x).values", "topk(x, 1000).values"], x=Input((200000,), values="permutation")),
        *rows("topk(x, 50).values", x=(4, 50000)),
        *rows("topk(x, 2).values", x=(100000, 8)),
        *rows("searchsorted(c_a, c_b)", REALS, c_a=Input((1000,), values="sorted"), c_b=(200000,)),
    ]


def shapes() -> list[Row]:
    # A view costs nothing until it is used.
    views = [
        "reshape(x.t(), (-1,))", "view(x, (500, 2000))", "flatten(x)", "squeeze(unsqueeze(x, 0))",
        "select(x, 1, 3)", "slice(x, 1, 0, 1000, 2)", "diagonal(x)", "split(x, 400, 1)[1]", "chunk(x, 4, 1)[2]",
        "unbind(view(x, (4, -1)))[1]", "expand(x[0], (1000, 1000))", "narrow(x, 1, 10, 500)",
    ]  # fmt: skip
    pads = [f"pad(x, (2, 2, 2, 2), mode='{mode}')" for mode in ("constant", "reflect", "replicate", "circular")]
    return [
        *rows([f"{view} * 2" for view in views], x=M),
        *rows(["transpose(x, 0, 1).contiguous()", "flip(x, (1,))", "x.clone()", "tril(x)"], SIZES, x=M),
        *rows(["flip(x, (0,))", "triu(x, 1)", "roll(x, 3, 1)", "roll(x, 3, 0)", "repeat(x, (1, 2))"], x=M),
        *rows(["repeat_interleave(x, 2, 0)", "repeat_interleave(x, 2, 1)"], x=M),
        *rows("repeat_interleave(x, n, 0)", x=(100000, 3), n=indices(6, (100000,))),
        *rows(["flip(x, (1,))", "x.t().contiguous()", "x[:, 0] * x[:, 1]"], x=THIN),
        *rows("tril(x)", x=(2000, 16, 16)),
        *rows("diag(x)", x=(1000,)),
        *rows([*pads, "flip(x, (3,))", "permute(x, (0, 2, 3, 1)).contiguous()"], x=IMAGES),
        *rows([*pads[:2], "flip(x, (3,))", "x.contiguous()"], x=channels_last(IMAGES)),
        *rows("permute(x, (0, 3, 1, 2)).contiguous()", "uint8", x=(16, 128, 128, 3)),
        *rows(["cat([a, b], 1)", "stack([a, b], 2)"], SIZES, a=M, b=M),
        # PyTorch would give each input a piece of the caller's own gradient, where Gradus gives a copy.
        *rows("cat([c_a, c_b], 0)", SIZES, c_a=M, c_b=M),
        *rows("cat([a, b], 1)", a=(200000, 2), b=(200000, 3)),
        *rows("cat([a, b], 1)", a=channels_last(IMAGES), b=channels_last(IMAGES)),
        *rows("pad_sequence([a, b, c], batch_first=True) * 2", a=(1000, 256), b=(700, 256), c=(300, 256)),
    ]


def products() -> list[Row]:
    return [
        *rows("matmul(a, b)", f"{ALL_FLOATS} int64", a=(256, 256), b=(256, 256)),
        *rows("linear(x, w, b)", FLOATS, x=(512, 512), w=(1024, 512), b=(1024,)),
        *rows("linear(c_x, c_w)", ALL_FLOATS, c_x=(1, 2048), c_w=(8192, 2048)),
        *rows("linear(c_x, c_w)", LAYERS, c_x=(8, 1024), c_w=(4096, 1024)),
        *rows("linear(c_x, c_w)", LAYERS, c_x=(64, 1024), c_w=(1024, 1024)),
        *rows("matmul(c_x, c_w)", LAYERS, c_x=(1, 2048), c_w=(2048, 4096)),
        *rows("matmul(a, b)", REALS, a=THIN, b=(3, 3)),
        *rows("matmul(a, b)", REALS, a=(50000, 3, 3), b=(50000, 3, 3)),
        *rows("matmul(a, b)", REALS, a=(16384, 3, 3), b=(16384, 3, 1)),
        *rows("matmul(a, b)", a=(20000, 4, 4), b=(20000, 4, 4)),
        *rows("matmul(a, b)", a=(10000, 6, 6), b=(10000, 6, 6)),
        *rows("bmm(a, b)", a=(2000, 12, 12), b=(2000, 12, 12)),
        *rows("bmm(a, b)", LAYERS, a=(32, 128, 64), b=(32, 64, 128)),
        *rows("bmm(a, b)", a=(10000, 1, 64), b=(10000, 64, 1)),
        *rows("matmul(a, b)", a=(256, 256), b=(200, 256, 4)),
        *rows("matmul(a, b)", REALS, a=M, b=(1000,)),
        *rows("dot(a, b)", REALS, a=LONG, b=LONG),
        *rows("outer(a, b)", a=(1000,), b=(1000,)),
        *rows("einsum('bij,bj->bi', [a, b])", a=(50000, 3, 3), b=(50000, 3)),
        *rows("einsum('bd,bd->b', [a, b])", a=M, b=M),
        *rows("einsum('bhqd,bhkd->bhqk', [a, b])", a=(8, 4, 128, 32), b=(8, 4, 128, 32)),
    ]


def factorisations() -> list[Row]:
    """A factor whose sign is arbitrary is squared or multiplied out."""
    programs = [
        *calls("linalg.inv linalg.det linalg.cholesky linalg.eigvalsh linalg.svdvals linalg.pinv", "a"),
        "linalg.solve(a, b)",
        "linalg.solve_triangular(a, b, upper=False)",
        "cholesky_solve(b, c_l)",
        "linalg.slogdet(a).logabsdet",
        "square(linalg.eigh(a).eigenvectors)",
        "square(linalg.qr(a).Q)",
        "f = linalg.svd(a, full_matrices=False); matmul(f.U, f.Vh)",
        "linalg.lstsq(a, b).solution",
        "linalg.matrix_exp(a)",
    ]
    found = []
    for shape, dtypes, target in (
        ((5000, 3, 3), REALS, 3),
        ((2000, 6, 6), "float32", 3),
        ((256, 256), "float64", 0.5),
    ):
        given = {"a": dominant(shape), "c_l": dominant(shape), "b": Input((*shape[:-1], 1))}
        for program in programs:
            used = {name: each for name, each in given.items() if re.search(rf"\b{name}\b", program)}
            found += [replace(row, target=target) for row in rows(program, dtypes, **used)]
    return [
        *found,
        *rows("linalg.cross(a, b)", REALS, a=THIN, b=THIN),
        *rows(["linalg.matrix_norm(a)", "linalg.matrix_norm(a, ord=1)"], a=(30000, 6, 6)),
    ]


def windows() -> list[Row]:
    poolings = ["max_pool2d(x, 2)", "max_pool2d(x, 3, stride=2)", "min_pool2d(x, 2)", "avg_pool2d(x, 2)"]
    poolings += [
        "adaptive_avg_pool2d(x, 1)",
        *calls("adaptive_avg_pool2d adaptive_max_pool2d adaptive_min_pool2d", "x, 7"),
    ]
    resizings = [f"interpolate(x, scale_factor=2, mode='{mode}')" for mode in ("nearest", "bilinear", "bicubic")]
    resizings += ["interpolate(x, size=(20, 20), mode='bilinear')"]
    return [
        *rows("conv2d(x, w, None, padding=1)", FLOATS, x=(8, 64, 32, 32), w=(64, 64, 3, 3)),
        *rows("conv2d(x, w, None, stride=2, padding=1)", LAYERS, x=channels_last(IMAGES), w=(64, 64, 3, 3)),
        *rows("conv2d(x, w, b)", LAYERS, x=channels_last(IMAGES), w=(128, 64, 1, 1), b=(128,)),
        *rows("conv2d(x, w, None, padding=1, groups=16)", x=IMAGES, w=(64, 4, 3, 3)),
        *rows("conv2d(x, w, None, padding=1, groups=64)", x=IMAGES, w=(64, 1, 3, 3)),
        *rows("conv2d(x, w, None, padding=1)", x=(16, 7, 64, 64), w=(6, 7, 3, 3)),
        *rows("conv2d(x, w, None, padding=1)", x=(4, 1, 256, 256), w=(1, 1, 3, 3)),
        *rows("conv2d(c_x, c_w, None, padding=1)", c_x=channels_last((1, 256, 14, 14)), c_w=(256, 256, 3, 3)),
        *rows("conv1d(x, w, None, padding=4, dilation=4)", x=(8, 64, 2000), w=(64, 64, 3)),
        *rows("conv_transpose2d(x, w, None, stride=2, padding=1)", x=IMAGES, w=(64, 32, 4, 4)),
        *rows("conv_transpose1d(x, w, None, stride=2, padding=1)", x=(8, 64, 1000), w=(64, 32, 4)),
        *rows([*poolings, *resizings], x=IMAGES),
        *rows([*poolings, *resizings], x=channels_last(IMAGES)),
        *rows(["max_pool2d(x, 2)", "avg_pool2d(x, 2)", resizings[0]], "bfloat16 float64", x=channels_last(IMAGES)),
        *rows(resizings[:2], x=(8, 3, 128, 128)),
        *rows(
            [*calls("max_pool1d avg_pool1d", "x, 2"), *calls("adaptive_max_pool1d adaptive_avg_pool1d", "x, 50")],
            x=(8, 64, 2000),
        ),
        *rows("interpolate(x, scale_factor=2, mode='linear')", x=(8, 64, 2000)),
    ]


def layers() -> list[Row]:
    channels, heads = (64,), (4, 8, 256, 64)
    norms = ["batch_norm(x, None, None, weight=w, bias=b, training=True)", "group_norm(x, 8, weight=w, bias=b)"]
    return [
        *rows(norms, LAYERS, x=IMAGES, w=channels, b=channels),
        *rows(norms, LAYERS, x=channels_last(IMAGES), w=channels, b=channels),
        *rows("group_norm(permute(x, (0, 3, 1, 2)), 8)", x=IMAGES),
        *rows("batch_norm(c_x, c_m, c_v)", c_x=IMAGES, c_m=channels, c_v=between(1, 2, channels)),
        *rows("layer_norm(x, (1000,), weight=w, bias=b)", FLOATS, x=M, w=(1000,), b=(1000,)),
        *rows("rms_norm(x, (1000,), weight=w)", LAYERS, x=M, w=(1000,)),
        *rows("layer_norm(x, (16,))", x=(60000, 16)),
        *rows("scaled_dot_product_attention(q, k, v, is_causal=True)", LAYERS, q=heads, k=heads, v=heads),
        *rows("scaled_dot_product_attention(c_q, c_k, c_v)", LAYERS, c_q=(4, 8, 1, 64), c_k=heads, c_v=heads),
        *rows(calls("mse_loss l1_loss huber_loss smooth_l1_loss", "x, c_y"), REALS, x=M, c_y=M),
        *rows(["binary_cross_entropy_with_logits(x, c_y)", "kl_div(x, c_y, reduction='batchmean')"], x=M, c_y=UNIT),
        *rows("binary_cross_entropy(x, c_y)", x=UNIT, c_y=UNIT),
        *rows(["cross_entropy(x, y)", "nll_loss(x, y)"], LAYERS, x=M, y=indices(1000, (1000,))),
        *rows(["cross_entropy(x, y, label_smoothing=0.1)"], x=M, y=indices(1000, (1000,))),
        *rows("cross_entropy(x, c_y)", x=M, c_y=UNIT),
        *rows("cross_entropy(x, y)", x=(100000, 10), y=indices(10, (100000,))),
        *rows("cross_entropy(x, y)", x=(16, 21, 64, 64), y=indices(21, (16, 64, 64))),
    ]


def signals() -> list[Row]:
    """A complex result goes on to its magnitude, or back to a signal."""
    pair = "Complex(a, b)"
    transforms = [
        *rows(["abs(fft.rfft(x))", "fft.irfft(fft.rfft(x))"], REALS, x=(1000, 1024)),
        *(
            row
            for shape in [M, (10000, 64), (500, 1009), (1 << 20,), (4096,)]
            for row in rows("fft.irfft(fft.rfft(x))", x=shape)
        ),
        *rows(
            [f"abs({call})" for call in calls("fft.fft fft.ifft fft.fft2 fft.ifft2", pair)],
            a=(512, 1024),
            b=(512, 1024),
        ),
        *rows("fft.irfft2(fft.rfft2(x))", x=IMAGES),
        *rows(["fft.irfftn(fft.rfftn(x))", "abs(fft.ifftn(fft.fftn(x)))"], x=(64, 64, 64)),
        *rows("abs(stft(x, 400, hop_length=160, window=c_w))", x=(16, 16000), c_w=(400,)),
    ]
    return [
        *(replace(row, target=0.5) for row in transforms),
        *rows(calls("fft.fftshift fft.ifftshift", "x"), x=M),
        *rows(calls("fft.fftfreq fft.rfftfreq hann_window", "100000")),
        *rows([f"abs({pair} * Complex(b, a))", f"angle(conj({pair}))", "polar(a, b).imag"], a=POSITIVE, b=M),
    ]


def volumes() -> list[Row]:
    volume, points = (2, 16, 32, 32, 32), between(-1.1, 1.1, (8, 64, 64, 2))
    poolings = [*calls("max_pool3d min_pool3d avg_pool3d", "x, 2"), "max_pool3d(x, 3, stride=2, padding=1)"]
    poolings += calls("adaptive_max_pool3d adaptive_min_pool3d adaptive_avg_pool3d", "x, 7")
    return [
        *rows("conv3d(x, w, None, padding=1)", FLOATS, x=(2, 32, 16, 16, 16), w=(32, 32, 3, 3, 3)),
        *rows(
            ["conv3d(x, w, None, padding=1)", "conv3d(x, w, None, stride=2, padding=1)"], x=volume, w=(16, 16, 3, 3, 3)
        ),
        *rows("conv3d(x, w, None, padding=1, groups=16)", x=volume, w=(16, 1, 3, 3, 3)),
        *rows("conv_transpose3d(x, w, None, stride=2)", x=(2, 32, 16, 16, 16), w=(32, 16, 2, 2, 2)),
        *rows([*poolings, "instance_norm(x)", "interpolate(x, scale_factor=1.5, mode='trilinear')"], x=volume),
        *rows(["min_pool1d(x, 2)", "adaptive_min_pool1d(x, 50)"], x=(8, 64, 2000)),
        *rows("max_pool2d(x, 2)", "uint8 int64", x=IMAGES),
        *rows("avg_pool2d(x, 2)", "int64", x=IMAGES),
        *rows(
            [*calls("pixel_shuffle pixel_unshuffle", "x, 2"), "unfold(x, 3, padding=1)", "unfold(x, 4, stride=4)"],
            x=IMAGES,
        ),
        *rows("fold(x, (32, 32), 3, padding=1)", x=(16, 144, 1024)),
        *rows("grid_sample(x, g, align_corners=False)", x=(8, 3, 64, 64), g=points),
        *rows("grid_sample(x, g, align_corners=False)", x=(8, 32, 64, 64), g=points),
        *rows("grid_sample(x, g, align_corners=False)", x=(2, 1, 32, 32, 32), g=between(-1, 1, (2, 32, 32, 32, 3))),
        *rows("affine_grid(theta, (16, 3, 128, 128), align_corners=False)", theta=(16, 2, 3)),
    ]


def statistics() -> list[Row]:
    reductions = [f"scatter_reduce(x, 1, i, y, reduce='{how}')" for how in ("sum", "prod", "mean", "amax")]
    lengths = {"t": Input((32,), (200, 201), "int64"), "s": Input((32,), (20, 31), "int64")}
    laws = [*calls("Normal Laplace LogNormal Gamma Beta", "a, b"), "Uniform(-a, b + 1)", "Exponential(a * b)"]
    return [
        *rows(calls("lgamma digamma asinh", "x") + ["acosh(x + 1)"], REALS, x=POSITIVE),
        *rows(calls("atanh erfinv logit", "x"), REALS, x=UNIT),
        *rows([*calls("logaddexp hypot xlogy", "a, b"), "lerp(a, b, 0.3)"], REALS, a=M, b=POSITIVE),
        *rows(["logcumsumexp(x, 0)", "logcumsumexp(x, 1)", "movedim(unflatten(x, 1, (10, 100)), 1, -1) * 2"], x=M),
        *rows(["median(x, 1).values", "median(x)", "quantile(x, 0.3, 1)"], x=Input(M, values="permutation")),
        *rows(["cdist(a, b)", "cdist(a, b, p=1)"], a=(1000, 3), b=(1000, 3)),
        *rows(["cdist(a, b)", "cdist(a, b, p=1)"], a=(500, 64), b=(500, 64)),
        *rows(["unique(i)", "bincount(i)"], i=indices(1000, LONG)),
        *rows("stack(meshgrid([a, b], indexing='ij'))", a=(1000,), b=(1000,)),
        *rows(reductions, x=(1000, 300), i=indices(300, M), y=M),
        *rows(
            "scatter_reduce(x, 0, expand(i, (20000, 64)), y, reduce='amax')",
            x=(2000, 64),
            i=indices(2000, (20000, 1)),
            y=(20000, 64),
        ),
        *rows("ctc_loss(log_softmax(x, 2), y + 1, t, s)", x=(200, 32, 40), y=indices(39, (32, 30)), **lengths),
        *rows([f"distributions.{law}.log_prob(c_x)" for law in laws], a=POSITIVE, b=POSITIVE, c_x=UNIT),
        *rows(
            "d = distributions.Categorical(logits=x); d.log_prob(i) + d.entropy()",
            x=(100000, 10),
            i=indices(10, (100000,)),
        ),
        *rows(
            "distributions.MultivariateNormal(m, scale_tril=tril(a)).log_prob(x)",
            m=(6,),
            a=dominant((6, 6)),
            x=(50000, 6),
        ),
        *rows(
            "distributions.kl_divergence(distributions.Normal(a, b), distributions.Normal(0.0, 1.0))", a=M, b=POSITIVE
        ),
    ]


def creation() -> list[Row]:
    made = [*calls("zeros ones", "(1000, 1000)"), "full((1000, 1000), 2.5)", "empty((1000, 1000)).zero_()", "eye(1000)"]
    return [
        *rows([*made, "arange(1000000)", "arange(0, 1, 1e-06)", "linspace(0, 1, 1000000)"]),
        *rows([*calls("zeros_like ones_like", "c_x"), "full_like(c_x, 2)", "empty_like(c_x).zero_()"], c_x=M),
    ]


def random() -> list[Row]:
    shapes = between(0.25, 2.25, (10000, 10))
    return [
        *rows([*calls("rand randn", "(1000, 1000)"), "randint(0, 100, (1000, 1000))", "randperm(200000)"]),
        *rows([*calls("rand_like randn_like bernoulli", "c_x"), "randint_like(c_x, 0, 100)"], FLOATS, c_x=UNIT),
        *rows(["multinomial(c_x, 1)", "multinomial(c_x, 100, replacement=True)"], c_x=UNIT),
        *rows("dropout(x, 0.1)", LAYERS, x=M),
        *rows("dropout2d(x, 0.1)", x=IMAGES),
        *rows("dropout3d(x, 0.1)", x=(2, 16, 32, 32, 32)),
        *rows([f"distributions.{law}(a, b).rsample()" for law in ("Normal", "Gamma", "Beta")], a=shapes, b=shapes),
        *rows(["distributions.Poisson(c_a * 8).sample()", "distributions.Categorical(c_a).sample()"], c_a=shapes),
    ]


RANDOM_ROWS = random()
GROUPS = (unary, binary, writes, reductions, indexing, shapes, products, factorisations, windows, layers, creation)
MATHS = (signals, volumes, statistics)
ROWS = [row for group in (*GROUPS, *MATHS) for row in group()] + RANDOM_ROWS
