#include "support/tensors.h"

namespace gradus::testing {
namespace {

Tensor blank(const Shape& shape) { return zeros(shape, here()); }

/// A GPU reports a bad index when its result is read.
void read(const Tensor& x) { x.to_vector<double>(); }

}  // namespace

TEST_CASE("mismatched shapes are named") {
  const Tensor x = blank({2, 3});
  CHECK_ERROR(x + blank(4), "add: the shapes [2, 3] and [4] do not broadcast");
  CHECK_ERROR(where(x > 0, blank({3, 2}), 0), "where: the shapes [2, 3] and [3, 2]");
  CHECK_ERROR(matmul(x, x), "matmul: [2, 3] has 3 columns, but [2, 3] has 2 rows");
  CHECK_ERROR(matmul(blank({2, 1, 1}), blank({3, 1, 1})), "do not broadcast");
  CHECK_ERROR(matmul(x, blank({})), "needs a dimension on each side");
  CHECK_ERROR(dot(blank(2), blank(3)), "dot: [2] and [3]");
  CHECK_ERROR(linear(x, blank({5, 4})), "the input [2, 3] has 3 features, the weight [5, 4] takes 4");
  CHECK_ERROR(linear(x, blank({5, 3}), blank(4)), "the bias [4] does not match the weight [5, 3]");
  CHECK_ERROR(cat({x, blank({2, 4})}), "tensor 1 is [2, 4] and tensor 0 is [2, 3]");
  CHECK_ERROR(cat({x, blank(2)}, 1), "tensor 1 is [2]");
  CHECK_ERROR(stack({x, x.t()}), "tensor 1 is [3, 2], but tensor 0 is [2, 3]");
  CHECK_ERROR(cat({}), "the list of tensors is empty");
  CHECK_ERROR(reshape(x, {4, -1}), "the 6 elements of [2, 3] do not fill the shape [4, -1]");
  CHECK_ERROR(reshape(x, {-1, -1}), "could be any size");
  CHECK_ERROR(expand(x, {4, 3}), "the shape [2, 3] does not broadcast to [4, 3]");
  CHECK_ERROR(mse_loss(blank({4, 1}), blank(4)), "the input [4, 1] and the target [4] differ in shape");
  CHECK_ERROR(cross_entropy(x, integers({0, 1, 2})), "the input [2, 3] needs labels of shape [2], not [3]");
  CHECK_ERROR(nll_loss(x, integers({0, 1}), {.weight = blank(2)}), "has 3 classes, but the weight is [2]");
  CHECK_ERROR(gather(x, 1, integers({{0}, {0}, {0}})), "the index [3, 1] is larger than the input [2, 3]");
}

TEST_CASE("mismatched dtypes are named") {
  const Tensor x = blank({2, 2});
  CHECK_ERROR(matmul(x, x.to(DType::Float64)),
              "the input [2, 2] is float32, but the other factor [2, 2] is float64");
  CHECK_ERROR(conv2d(blank({1, 1, 1}), blank({1, 1, 1, 1}).to(DType::Float16)),
              "the weight [1, 1, 1, 1] is float16");
  CHECK_ERROR(cross_entropy(x, numbers({0, 1})), "are float32, but must be integers");
  CHECK_ERROR(where(x, x, x), "the condition [2, 2] is float32, not bool");
}

TEST_CASE("a dimension out of range is named") {
  const Tensor x = blank({2, 3});
  CHECK_ERROR(sum(x, 2), "sum: dimension 2 is out of range for the shape [2, 3]");
  CHECK_ERROR(softmax(x, -3), "softmax: dimension -3 is out of range");
  CHECK_ERROR(unsqueeze(x, 3), "unsqueeze: dimension 3 is out of range");
  CHECK_ERROR(stack({x}, -4), "stack: dimension -4 is out of range");
  CHECK_ERROR(mean(x, {1, -1}), "name 1 twice");
  CHECK_ERROR(permute(x, {0, 0}), "does not name each dimension of [2, 3] once");
  CHECK_ERROR(flatten(x, 1, 0), "dimension 1 comes after dimension 0");
  CHECK_ERROR(amax(blank({2, 0}), 1), "the tensor [2, 0] has no elements");
  CHECK_ERROR(argmin(blank(0)), "the tensor [0] has no elements");
}

TEST_CASE("a position out of range is named") {
  const Tensor x = blank({2, 3});
  CHECK_ERROR(x[2], "the index 2 is out of range for dimension 0 of [2, 3]");
  CHECK_ERROR(select(x, 1, -4), "the index -4 is out of range");
  CHECK_ERROR(narrow(x, 1, 2, 2), "2 positions from 2 on are out of range");
  CHECK_ERROR(narrow(x, 1, 1, INT64_MAX), "out of range");
  CHECK_ERROR(pad(x, {-2, -2}), "the amounts -2 and -2 are out of range");
  CHECK_ERROR(pad(x, {3, 0}, {.mode = PadMode::Reflect}), "at most 2 positions");
  CHECK_ERROR(pad(x, {1, 1, 1}), "3 amounts are not pairs");
}

// A GPU reports these only once a result is read.
TEST_CASE("an index or a label out of range is named") {
  const Tensor x = blank({2, 3});
  const auto read = [](const Tensor& result) { return result.to_vector<double>(); };
  CHECK_ERROR(read(gather(x, 1, integers({{0}, {3}}))), "gather: the index 3 is out of range [0, 3)");
  CHECK_ERROR(read(index_select(x, 0, integers({-1}))), "index_select: the index -1 is out of range [0, 2)");
  CHECK_ERROR(read(index_select(x, 0, integers({int64_t{1} << 32}))), "the index 4294967296 is out of range");
  CHECK_ERROR(read(index_select(blank({0, 3}), 0, integers({0}))), "the index 0 is out of range [0, 0)");
  CHECK_ERROR(read(cross_entropy(x, integers({0, 3}))), "cross_entropy: the label 3 is out of range [0, 3)");
  CHECK_ERROR(read(nll_loss(x, integers({-1, 0}))), "nll_loss: the label -1 is out of range [0, 3)");
  CHECK_ERROR(read(one_hot(integers({4}), 4)), "one_hot: the label 4 is out of range [0, 4)");
  CHECK(read(gather(x, 1, integers({{0}, {2}}))) == std::vector{0.0, 0.0});
}

TEST_CASE("a zero stride, and other steps that lead nowhere, are named") {
  const Tensor images = blank({1, 1, 4, 4});
  const Tensor weight = blank({1, 1, 2, 2});
  CHECK_ERROR(conv2d(images, weight, {.stride = 0}), "conv2d: the stride (0, 0)");
  CHECK_ERROR(conv2d(images, weight, {.padding = {0, -1}}), "conv2d: the padding (0, -1)");
  CHECK_ERROR(conv2d(images, weight, {.dilation = 0}), "conv2d: the dilation (0, 0)");
  CHECK_ERROR(conv2d(images, weight, {.padding = INT64_MAX}), "conv2d: the padding");
  CHECK_ERROR(conv2d(images, weight, {.stride = 2, .padding = Padding::same()}),
              "needs a stride of 1, not (2, 2)");
  CHECK_ERROR(max_pool2d(images, 2, {.stride = {1, 0}}), "max_pool2d: the stride (1, 0)");
  CHECK_ERROR(min_pool2d(images, 0), "min_pool2d: the window (0, 0)");
  CHECK_ERROR(avg_pool2d(images, 2, {.stride = 0}), "avg_pool2d: the stride (0, 0)");
  CHECK_ERROR(avg_pool2d(images, 2, {.divisor_override = 0}), "divisor_override is 0");
  CHECK_ERROR(adaptive_avg_pool2d(images, -1), "the output size (-1, -1)");
  CHECK_ERROR(slice(images, 2, 0, 4, 0), "slice: the step 0 is not positive");
}

TEST_CASE("a window larger than its input is named") {
  const Tensor images = blank({1, 1, 4, 6});
  CHECK_ERROR(max_pool2d(images, 5),
              "the window (5, 5), with dilation (1, 1), is larger than the input [1, 1, 4, 6]");
  CHECK_ERROR(min_pool2d(images, 3, {.dilation = 2}), "with dilation (2, 2), is larger than the input");
  CHECK_ERROR(avg_pool2d(images, {1, 9}, {.padding = 1}), "the window (1, 9)");
  CHECK_ERROR(conv2d(images, blank({1, 1, 5, 5})),
              "the kernel spans (5, 5), which is larger than the input [1, 1, 4, 6]");
}

TEST_CASE("a convolution names the channels that do not match") {
  const Tensor images = blank({8, 13, 5, 5});
  CHECK_ERROR(conv2d(images, blank({4, 11, 3, 3})),
              "conv2d: the input [8, 13, 5, 5] has 13 channels, the weight [4, 11, 3, 3] takes 11");
  CHECK_ERROR(conv2d(images, blank({4, 1, 3, 3}), {.groups = 13}), "do not split into 13 groups");
  CHECK_ERROR(conv2d(images, blank({4, 13, 3, 3}), {.groups = 0}), "0 groups");
  CHECK_ERROR(conv2d(images, blank({4, 13, 3, 3}), blank(3)), "the bias [3] does not match");
  CHECK_ERROR(conv2d(images, blank({4, 13, 3})), "the weight [4, 13, 3] is not");
  CHECK_ERROR(conv2d(blank({5, 5}), blank({4, 1, 3, 3})), "[5, 5]");
}

TEST_CASE("batch norm refuses one value a channel, and leaves its statistics alone") {
  const Tensor running_mean = numbers({1, 2});
  const Tensor running_var = numbers({3, 4});
  CHECK_ERROR(batch_norm(blank({1, 2}), running_mean, running_var, {.training = true}),
              "the input [1, 2] has one value a channel");
  CHECK_ERROR(batch_norm(blank({1, 2, 1, 1}), {}, {}, {.training = true}), "one value a channel");
  CHECK_ERROR(batch_norm(blank({4, 3}), running_mean, running_var),
              "has 3 channels, but the running mean is [2]");
  CHECK_ERROR(batch_norm(blank({4, 2}), {}, {}), "needs both running statistics");
  CHECK(holds(running_mean, {1, 2}));
  CHECK(holds(running_var, {3, 4}));
}

TEST_CASE("a probability out of range is named") {
  CHECK_ERROR(dropout(blank(2), 1.5), "the probability 1.5 is not between 0 and 1");
  CHECK_ERROR(dropout(blank(2), kNan), "the probability nan");
  CHECK_ERROR(nll_loss(blank({1, 2}), integers({0}), {.weight = variable({1, 2})}), "has no gradient");
  CHECK_ERROR(cross_entropy(blank({1, 2}), integers({0}), {.label_smoothing = -0.1}), "label_smoothing -0.1");
  CHECK_ERROR(binary_cross_entropy(tensor({0.5, 2.0}), zeros(2)), "runs from 0.5 to 2, outside [0, 1]");
}

TEST_CASE("activations, logic and division name their bad arguments") {
  const Tensor x = blank({2, 3});
  CHECK_ERROR(gelu(Tensor{}), "gelu: the tensor is undefined");
  CHECK_ERROR(glu(x), "glu: dimension -1 of [2, 3] does not split into halves");
  CHECK_ERROR(prelu(x, blank(2)), "prelu: the input [2, 3] has 3 channels, but the weight is [2]");
  CHECK_ERROR(hardtanh(x, {.min_val = 2}), "the min_val 2 is above the max_val 1");
  CHECK_ERROR(softplus(x, {.beta = 0}), "softplus: beta is 0");
  CHECK_ERROR(x & (x > 0), "&: the tensor [2, 3] is float32, not bool");
  CHECK_ERROR(logical_or(x, blank(2)), "logical_or: the shapes [2, 3] and [2]");
  CHECK_ERROR(any(x, 2), "any: dimension 2");
  CHECK_ERROR(allclose(x, x, {.rtol = -1}), "must not be negative");
  CHECK_ERROR(masked_fill(x, x, 0), "masked_fill: the condition [2, 3] is float32, not bool");
  CHECK_ERROR(masked_fill(integers({1}), integers({1}) > 0, -kInf),
              "masked_fill: -inf does not fit in int64");
  CHECK_ERROR(integers({1, 2}) % 0, "remainder: an integer is divided by zero");
  CHECK_ERROR(floor_divide(tensor({1, 2}), tensor({1, 0})), "floor_divide: an integer is divided by zero");
}

TEST_CASE("reductions, losses and sampling name their bad arguments") {
  const Tensor x = blank({2, 3});
  CHECK_ERROR(var(integers({1, 2})), "var: the tensor [2] is int64");
  CHECK_ERROR(norm(x, {0, 0}), "norm: the dimensions [0, 0] name 0 twice");
  CHECK_ERROR(normalize(blank(3)), "normalize: dimension 1");
  CHECK_ERROR(cumsum(x, 2), "cumsum: dimension 2");
  CHECK_ERROR(topk(x, 4), "topk: k is 4, but dimension -1 of [2, 3] has 3 elements");
  CHECK_ERROR(searchsorted(x, blank({3, 1})), "neither one sequence nor one for each row");
  CHECK_ERROR(l1_loss(x, blank(3)), "l1_loss: the input [2, 3] and the target [3] differ");
  CHECK_ERROR(huber_loss(x, x, {.delta = 0}), "delta 0 is not positive");
  CHECK_ERROR(mse_loss(x, x, {Reduction::Batchmean}), "is for kl_div alone");
  CHECK_ERROR(nll_loss(x, integers({0, 1}), {.reduction = Reduction::Batchmean}), "is for kl_div alone");
  CHECK_ERROR(bernoulli(tensor({0.5, 1.5})), "run from 0.5 to 1.5");
  CHECK_ERROR(multinomial(numbers({1, -1}), 1), "must be finite and not negative");
  CHECK_ERROR(multinomial(numbers({1.0, kNan}), 1), "must be finite and not negative");
  CHECK_ERROR(multinomial(numbers({{1, 1}, {0, 0}}), 1), "is all zeros");
  CHECK_ERROR(multinomial(numbers({1, 0, 1}), 3), "has 2 that are not zero, too few for 3 samples");
  CHECK_ERROR(dropout2d(x), "dropout2d: the input [2, 3] is not");
}

TEST_CASE("moving elements names its bad arguments") {
  const Tensor x = blank({2, 3});
  CHECK_ERROR(split(x, {1, 1}, 1), "the sizes add up to 2, but dimension 1 of [2, 3] has 3");
  CHECK_ERROR(split(x, 0), "the size 0 is not positive");
  CHECK_ERROR(chunk(x, 0), "the number of chunks, 0, is not positive");
  CHECK_ERROR(flip(x, {1, -1}), "flip: the dimensions [1, -1] name 1 twice");
  CHECK_ERROR(roll(x, {1, 2}, 0), "the shifts [1, 2] do not pair with the dimensions [0]");
  CHECK_ERROR(repeat(x, 2), "repeat: [2] is not a count for each dimension of [2, 3]");
  CHECK_ERROR(repeat_interleave(x, integers({1, -1}), 0), "the count -1 is negative");
  CHECK_ERROR(triu(blank(3)), "triu: the tensor [3] is not a matrix");
  CHECK_ERROR(diagonal(x, 0, 1, -1), "the same dimension");
  CHECK_ERROR(scatter(x, 1, integers({{0, 1}}), blank({1, 1})),
              "the index [1, 2] is larger than the source [1, 1]");
  CHECK_ERROR(read(scatter_add(x, 1, integers({{3}}), 1)), "scatter_add: the index 3 is out of range [0, 3)");
  CHECK_ERROR(index_add(x, 0, integers({1}), x), "need a source [1, 3], not [2, 3]");
  CHECK_ERROR(read(embedding(integers({2}), x)), "embedding: the index 2 is out of range [0, 2)");
  CHECK_ERROR(embedding(numbers({1}), x), "must be integers");
  CHECK_ERROR(embedding(integers({1}), x, {.padding_idx = 2}), "the padding_idx 2 is out of range");
}

TEST_CASE("subscripts name their faults") {
  const Tensor x = blank({2, 3});
  CHECK_ERROR(index(x, {0, 0, 0}), "the subscripts take 3 dimensions, but the tensor is [2, 3]");
  CHECK_ERROR(index(x, {0, 3}), "the index 3 is out of range for a dimension of size 3 of [2, 3]");
  CHECK_ERROR(index(x, {ellipsis, ellipsis}), "more than one ellipsis");
  CHECK_ERROR(x[Range{.step = 0}], "the step 0");
  CHECK_ERROR(x[blank(3) > 0], "the mask [3] does not match the dimensions [2]");
  CHECK_ERROR(x[blank(1)], "must be integers");
  CHECK_ERROR(x[blank(2).to(DType::UInt8)], "could be a mask or indices");
  CHECK_ERROR(read(x[integers({-3})]), "index: the index -3 is out of range");
  CHECK_ERROR(read(index(x, {integers({0}), integers({3})})), "index: the index 3 is out of range [0, 3)");
  CHECK_ERROR(index(x, {integers({0, 1}), integers({0, 1, 2})}), "index: the shapes [2] and [3]");
  CHECK_ERROR(index_put(x, {0}, blank(2)), "the values [2] do not broadcast to the [3] places");
}

TEST_CASE("products and windows name their bad arguments") {
  const Tensor x = blank({2, 3});
  const Tensor images = blank({1, 2, 4, 4});
  CHECK_ERROR(bmm(x, x), "bmm: [2, 3] and [2, 3] are not");
  CHECK_ERROR(einsum("ij,jk", {x}), "names 2 operands, but there are 1");
  CHECK_ERROR(einsum("ijk", {x}), "do not match operand 0, which is [2, 3]");
  CHECK_ERROR(einsum("ij,jk", {x, x}), "the subscript j has the sizes 3 and 2");
  CHECK_ERROR(einsum("ii", {x}), "the sizes 2 and 3 in one operand");
  CHECK_ERROR(einsum("ij->k", {x}), "the result's subscript k");
  CHECK_ERROR(einsum("i1", {x}), "may hold only letters");
  CHECK_ERROR(conv1d(x, blank({4, 3, 1})),
              "conv1d: the input [2, 3] has 2 channels, the weight [4, 3, 1] takes 3");
  CHECK_ERROR(conv1d(x, blank({4, 2, 5})),
              "the kernel spans 5, which is larger than the input [2, 3], padded to 3");
  CHECK_ERROR(conv1d(x, blank({4, 2, 1}), {.stride = 0}), "conv1d: the stride 0 must be at least 1");
  CHECK_ERROR(conv_transpose2d(images, blank({3, 2, 1, 1})),
              "has 2 channels, the weight [3, 2, 1, 1] takes 3");
  CHECK_ERROR(conv_transpose2d(images, blank({2, 2, 1, 1}), {.output_padding = 1}),
              "must be less than the stride");
  CHECK_ERROR(conv_transpose2d(images, blank({2, 2, 1, 1}), {.padding = 2}), "leaves nothing");
  CHECK_ERROR(max_pool1d(x, 4), "max_pool1d: the window 4, with dilation 1, is larger than the input [2, 3]");
  CHECK_ERROR(group_norm(images, 3), "the 2 channels of the input [1, 2, 4, 4] do not split into 3 groups");
  CHECK_ERROR(group_norm(images, 1, {.bias = blank(3)}), "has 2 channels, but the bias is [3]");
  CHECK_ERROR(interpolate(images, {}), "give either a size or a scale_factor");
  CHECK_ERROR(interpolate(images, {.size = {1, 2, 3}}), "has 2 dimensions to resize, not 3");
  CHECK_ERROR(interpolate(images, {.scale_factor = 0.1}), "cannot be resized to 0");
  CHECK_ERROR(interpolate(images, {.size = 2, .mode = Interpolation::Linear}),
              "this mode takes 3 dimensions");
}

}  // namespace gradus::testing
