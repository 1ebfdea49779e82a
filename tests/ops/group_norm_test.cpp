#include <gradus/gradus.h>

#include "support/tensors.h"

using namespace gradus;
using namespace gradus::testing;

TEST_CASE("group_norm keeps the layout of a channels-last image, and gives what a row-major one does") {
  for (const Shape& shape : {Shape{2, 5, 7, 12}, Shape{3, 33, 21, 24}, Shape{1, 1, 3, 6}})
    for (const int64_t groups : {1, 3, 6}) {
      const Tensor x = (randn(shape, {.device = device()}) + 3).permute({0, 3, 1, 2}).requires_grad_();
      const Tensor twin = x.detach().contiguous().requires_grad_();
      const Tensor seed = randn_like(twin.detach());
      const Tensor y = group_norm(x, groups);
      const Tensor expected = group_norm(twin, groups);
      CHECK(y.permute({0, 2, 3, 1}).is_contiguous());
      CHECK(allclose(y, expected, {.atol = 1e-5}));
      CHECK(allclose(grad(sum(y * seed), {x})[0], grad(sum(expected * seed), {twin})[0], {.atol = 1e-5}));
    }
}
