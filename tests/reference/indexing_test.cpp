// Written by generate.py from groups/indexing.py. Do not edit.
#include "reference/check.h"

namespace gradus::testing {

TEST_SUITE_BEGIN("indexing");

TEST_CASE("index_select(x, 1, i)") {
  check_op([](const Inputs& in) -> Tensor { return index_select(in["x"], 1, in["i"]); });
}

TEST_CASE("gather(x, 2, i)") {
  check_op([](const Inputs& in) -> Tensor { return gather(in["x"], 2, in["i"]); });
}

TEST_CASE("one_hot(i, 6)") {
  check_op([](const Inputs& in) -> Tensor { return one_hot(in["i"], 6); });
}

TEST_CASE("gather(x, 0, i)") {
  check_op([](const Inputs& in) -> Tensor { return gather(in["x"], 0, in["i"]); });
}

TEST_CASE("index_select(x, 0, i)") {
  check_op([](const Inputs& in) -> Tensor { return index_select(in["x"], 0, in["i"]); });
}

TEST_CASE("one_hot(i)") {
  check_op([](const Inputs& in) -> Tensor { return one_hot(in["i"]); });
}

TEST_CASE("topk(x, 2, dim=1).values") {
  check_op([](const Inputs& in) -> Tensor { return topk(in["x"], 2, {.dim = 1}).values; });
}

TEST_CASE("sort(x, dim=2, descending=True).indices") {
  check_op([](const Inputs& in) -> Tensor { return sort(in["x"], {.dim = 2, .descending = true}).indices; });
}

TEST_CASE("scatter_add(x, 1, i, y)") {
  check_op([](const Inputs& in) -> Tensor { return scatter_add(in["x"], 1, in["i"], in["y"]); });
}

TEST_CASE("index_add(x, 0, i, y)") {
  check_op([](const Inputs& in) -> Tensor { return index_add(in["x"], 0, in["i"], in["y"]); });
}

TEST_CASE("embedding(i, w)") {
  check_op([](const Inputs& in) -> Tensor { return embedding(in["i"], in["w"]); });
}

TEST_CASE("sort(x, dim=0).values") {
  check_op([](const Inputs& in) -> Tensor { return sort(in["x"], {.dim = 0}).values; });
}

TEST_CASE("argsort(c_x) * 10 + argsort(c_x, descending=True)") {
  check_op([](const Inputs& in) -> Tensor {
    return ((argsort(in["c_x"]) * 10) + argsort(in["c_x"], {.descending = true}));
  });
}

TEST_CASE("topk(x, 3, largest=False).values") {
  check_op([](const Inputs& in) -> Tensor { return topk(in["x"], 3, {.largest = false}).values; });
}

TEST_CASE("topk(x, 0).indices") {
  check_op([](const Inputs& in) -> Tensor { return topk(in["x"], 0).indices; });
}

TEST_CASE("searchsorted(c_s, c_x) * 10 + searchsorted(c_s, c_x, right=True)") {
  check_op([](const Inputs& in) -> Tensor {
    return ((searchsorted(in["c_s"], in["c_x"]) * 10) + searchsorted(in["c_s"], in["c_x"], {.right = true}));
  });
}

TEST_CASE("searchsorted(cumsum(c_s, 1), c_x)") {
  check_op([](const Inputs& in) -> Tensor { return searchsorted(cumsum(in["c_s"], 1), in["c_x"]); });
}

TEST_CASE("nonzero(a)") {
  check_op([](const Inputs& in) -> Tensor { return nonzero(in["a"]); });
}

TEST_CASE("nonzero(a) #2") {
  check_op([](const Inputs& in) -> Tensor { return nonzero(in["a"]); });
}

TEST_CASE("nonzero(a) #3") {
  check_op([](const Inputs& in) -> Tensor { return nonzero(in["a"]); });
}

TEST_CASE("scatter(x, 1, i, y)") {
  check_op([](const Inputs& in) -> Tensor { return scatter(in["x"], 1, in["i"], in["y"]); });
}

TEST_CASE("scatter(c_x, 1, i, c_y)") {
  check_op([](const Inputs& in) -> Tensor { return scatter(in["c_x"], 1, in["i"], in["c_y"]); });
}

TEST_CASE("scatter(x, 0, i, 1.5)") {
  check_op([](const Inputs& in) -> Tensor { return scatter(in["x"], 0, in["i"], 1.5); });
}

TEST_CASE("embedding(i, w, padding_idx=-2)") {
  check_op([](const Inputs& in) -> Tensor { return embedding(in["i"], in["w"], {.padding_idx = -2}); });
}

TEST_CASE("embedding(i, w) #2") {
  check_op([](const Inputs& in) -> Tensor { return embedding(in["i"], in["w"]); });
}

TEST_CASE("x[1, 1:, ::2]") {
  check_op([](const Inputs& in) -> Tensor { return in["x"][{1, Range{.start = 1}, Range{.step = 2}}]; });
}

TEST_CASE("x[..., -1]") {
  check_op([](const Inputs& in) -> Tensor { return in["x"][{ellipsis, -1}]; });
}

TEST_CASE("x[None, :, None, -3:9, ...]") {
  check_op([](const Inputs& in) -> Tensor {
    return in["x"][{newaxis, Range{}, newaxis, Range{.start = -3, .stop = 9}, ellipsis}];
  });
}

TEST_CASE("x[5:]") {
  check_op([](const Inputs& in) -> Tensor { return in["x"][Range{.start = 5}]; });
}

TEST_CASE("x[-1, 2, 3]") {
  check_op([](const Inputs& in) -> Tensor { return in["x"][{-1, 2, 3}]; });
}

TEST_CASE("x[i, j]") {
  check_op([](const Inputs& in) -> Tensor { return in["x"][{in["i"], in["j"]}]; });
}

TEST_CASE("x[i, :, j]") {
  check_op([](const Inputs& in) -> Tensor { return in["x"][{in["i"], Range{}, in["j"]}]; });
}

TEST_CASE("x[:, i, j]") {
  check_op([](const Inputs& in) -> Tensor { return in["x"][{Range{}, in["i"], in["j"]}]; });
}

TEST_CASE("x[1, i, None, j]") {
  check_op([](const Inputs& in) -> Tensor { return in["x"][{1, in["i"], newaxis, in["j"]}]; });
}

TEST_CASE("x[0, :, i] + x[..., i][0]") {
  check_op([](const Inputs& in) -> Tensor {
    return (in["x"][{0, Range{}, in["i"]}] + in["x"][{ellipsis, in["i"]}][0]);
  });
}

TEST_CASE("x[keep]") {
  check_op([](const Inputs& in) -> Tensor { return in["x"][in["keep"]]; });
}

TEST_CASE("x[1:, keep]") {
  check_op([](const Inputs& in) -> Tensor { return in["x"][{Range{.start = 1}, in["keep"]}]; });
}

TEST_CASE("x[keep, :, i]") {
  check_op([](const Inputs& in) -> Tensor { return in["x"][{in["keep"], Range{}, in["i"]}]; });
}

TEST_CASE("x[x > 99]") {
  check_op([](const Inputs& in) -> Tensor { return in["x"][(in["x"] > 99)]; });
}

TEST_SUITE_END();

}  // namespace gradus::testing
