#include <gradus/autograd/dot.h>

#include "support/tensors.h"

namespace gradus::testing {

TEST_CASE("the graph has each node once, and names stay text") {
  const Tensor w = tensor({1.0, 2.0}, {.dtype = DType::Float64}).requires_grad_();
  const std::string dot = to_dot(sum(w * w), {.names = {{"a\"b\\N &lt;\n\xff é", w}}});
  CHECK(dot.substr(dot.find("  n0")) == R"(  n0 [label="sum\n[] float64", fillcolor="#d3f0d0"]
  n1 -> n0
  n1 [label="mul\n[2] float64", fillcolor="#f4f4f4"]
  n2 -> n1
  n2 -> n1
  n2 [label="a\"b\\N &amp;lt;\\n\\xff é\n[2] float64", fillcolor="#cfe5ff"]
}
)");
  CHECK_ERROR(to_dot(ones({2})), "the tensor [2] has no graph");
}

}  // namespace gradus::testing
