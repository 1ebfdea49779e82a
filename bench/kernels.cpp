// Single ops. A name holds the whole shape, so that peers/pytorch_kernels.py can run the same.
#include <fmt/format.h>

#include "harness.h"

namespace bench {
namespace {

using namespace gradus;

// In `layout`, N is a row-major factor and T a transposed one.
void add_product(int64_t m, int64_t n, int64_t k, const std::string& layout) {
  add(fmt::format("gemm/{}x{}x{}/{}", m, n, k, layout), {.flop = 2.0 * static_cast<double>(m * n * k)}, [=] {
    const Tensor a = layout[0] == 'T' ? noise({k, m}).t() : noise({m, k});
    const Tensor b = layout[1] == 'T' ? noise({n, k}).t() : noise({k, n});
    return [=] { matmul(a, b); };
  });
}

struct Convolution {
  int64_t batch, channels, height, width, filters, kernel, stride, groups;
};

// All three passes, on channels-last images, with half a kernel of padding.
void add_convolution(const Convolution& c) {
  const int64_t pixels = c.batch * ((c.height - 1) / c.stride + 1) * ((c.width - 1) / c.stride + 1);
  const Shape weight{c.filters, c.channels / c.groups, c.kernel, c.kernel};
  add(fmt::format("conv/{}x{}x{}x{}/o{}k{}s{}g{}", c.batch, c.channels, c.height, c.width, c.filters,
                  c.kernel, c.stride, c.groups),
      {.flop = 6.0 * static_cast<double>(pixels * weight.numel())}, [=] {
        const Tensor x =
            permute(noise({c.batch, c.height, c.width, c.channels}), {0, 3, 1, 2}).requires_grad_();
        const Tensor w = noise(weight).requires_grad_();
        return [=] {
          const Tensor y = conv2d(x, w, {.stride = c.stride, .padding = c.kernel / 2, .groups = c.groups});
          grad(y, {x, w}, {.grad_outputs = {y.detach()}});
        };
      });
}

// `arrays` counts those that the op reads or writes in full.
void add_pass_over_memory(const std::string& name, int arrays, Tensor (*op)(const Tensor&, const Tensor&)) {
  constexpr int64_t kSide = 8192;
  add("memory/" + name, {.bytes = 4.0 * kSide * kSide * arrays}, [=] {
    return [op, a = noise({kSide, kSide}), b = noise({kSide, kSide})] { op(a, b); };
  });
}

}  // namespace

void add_kernels() {
  for (const int64_t side : {64, 128, 256, 512, 1024, 2048})
    for (const char* layout : {"NN", "NT", "TN", "TT"}) add_product(side, side, side, layout);
  for (const char* layout : {"NN", "NT", "TN"}) {
    add_product(1, 4096, 4096, layout);
    add_product(16, 4096, 4096, layout);
    add_product(4096, 16, 4096, layout);
    add_product(4096, 4096, 16, layout);
    add_product(64, 64, 32768, layout);
    add_product(333, 777, 555, layout);
  }

  for (const Convolution& conv : std::initializer_list<Convolution>{
           {32, 64, 32, 32, 64, 3, 1, 1},
           {32, 512, 4, 4, 512, 3, 1, 1},
           {32, 128, 16, 16, 256, 3, 2, 1},
           {32, 128, 24, 24, 128, 1, 1, 1},
           {32, 128, 24, 24, 128, 3, 1, 128},
           {8, 37, 45, 61, 53, 3, 1, 1},
           {8, 48, 28, 40, 72, 5, 1, 1},
           {8, 3, 112, 144, 64, 7, 2, 1},
           {8, 96, 28, 28, 96, 7, 1, 96},
           {8, 128, 28, 28, 128, 3, 1, 4},
           {8, 128, 28, 28, 128, 3, 1, 32},
           {1, 64, 56, 56, 64, 3, 1, 1},
       })
    add_convolution(conv);

  add_pass_over_memory("add", 3, [](auto& a, auto& b) { return a + b; });
  add_pass_over_memory("add_row", 2, [](auto& a, auto& b) { return a + b[0]; });
  add_pass_over_memory("relu", 2, [](auto& a, auto&) { return relu(a); });
  add_pass_over_memory("exp", 2, [](auto& a, auto&) { return exp(a); });
  add_pass_over_memory("sum", 1, [](auto& a, auto&) { return sum(a); });
  add_pass_over_memory("sum_rows", 1, [](auto& a, auto&) { return sum(a, 1); });
  add_pass_over_memory("sum_columns", 1, [](auto& a, auto&) { return sum(a, 0); });
  add_pass_over_memory("amax", 1, [](auto& a, auto&) { return amax(a); });
  add_pass_over_memory("softmax", 2, [](auto& a, auto&) { return softmax(a, 1); });
  add_pass_over_memory("transpose", 2, [](auto& a, auto&) { return a.t().contiguous(); });
}

}  // namespace bench
