// Written by generate.py from groups/linalg.py. Do not edit.
#include "reference/check.h"

namespace gradus::testing {

TEST_SUITE_BEGIN("linalg");

TEST_CASE("matmul(a, b)") {
  check_op([](const Inputs& in) -> Tensor { return matmul(in["a"], in["b"]); });
}

TEST_CASE("matmul(a, b) #2") {
  check_op([](const Inputs& in) -> Tensor { return matmul(in["a"], in["b"]); });
}

TEST_CASE("matmul(a, b) #3") {
  check_op([](const Inputs& in) -> Tensor { return matmul(in["a"], in["b"]); });
}

TEST_CASE("matmul(a, b) #4") {
  check_op([](const Inputs& in) -> Tensor { return matmul(in["a"], in["b"]); });
}

TEST_CASE("matmul(a, b) #5") {
  check_op([](const Inputs& in) -> Tensor { return matmul(in["a"], in["b"]); });
}

TEST_CASE("matmul(a, b) #6") {
  check_op([](const Inputs& in) -> Tensor { return matmul(in["a"], in["b"]); });
}

TEST_CASE("matmul(a, b) #7") {
  check_op([](const Inputs& in) -> Tensor { return matmul(in["a"], in["b"]); });
}

TEST_CASE("linear(x, w, b)") {
  check_op([](const Inputs& in) -> Tensor { return linear(in["x"], in["w"], in["b"]); });
}

TEST_CASE("linear(x, w)") {
  check_op([](const Inputs& in) -> Tensor { return linear(in["x"], in["w"]); });
}

TEST_CASE("dot(a, b)") {
  check_op([](const Inputs& in) -> Tensor { return dot(in["a"], in["b"]); });
}

TEST_CASE("matmul(a, b) #8") {
  check_op([](const Inputs& in) -> Tensor { return matmul(in["a"], in["b"]); });
}

TEST_CASE("matmul(a, b) #9") {
  check_op([](const Inputs& in) -> Tensor { return matmul(in["a"], in["b"]); });
}

TEST_CASE("matmul(a, b) #10") {
  check_op([](const Inputs& in) -> Tensor { return matmul(in["a"], in["b"]); });
}

TEST_CASE("matmul(x, transpose(x, 0, 1))") {
  check_op([](const Inputs& in) -> Tensor { return matmul(in["x"], transpose(in["x"], 0, 1)); });
}

TEST_CASE("linear(x, w, b) #2") {
  check_op([](const Inputs& in) -> Tensor { return linear(in["x"], in["w"], in["b"]); });
}

TEST_CASE("einsum('bij,bjk->bki', [a, b])") {
  check_op([](const Inputs& in) -> Tensor { return einsum("bij,bjk->bki", {in["a"], in["b"]}); });
}

TEST_CASE("bmm(a, b)") {
  check_op([](const Inputs& in) -> Tensor { return bmm(in["a"], in["b"]); });
}

TEST_CASE("outer(a, b)") {
  check_op([](const Inputs& in) -> Tensor { return outer(in["a"], in["b"]); });
}

TEST_CASE("einsum('iij->j', [x])") {
  check_op([](const Inputs& in) -> Tensor { return einsum("iij->j", {in["x"]}); });
}

TEST_CASE("einsum('iji->ij', [x])") {
  check_op([](const Inputs& in) -> Tensor { return einsum("iji->ij", {in["x"]}); });
}

TEST_CASE("einsum('iii', [x])") {
  check_op([](const Inputs& in) -> Tensor { return einsum("iii", {in["x"]}); });
}

TEST_CASE("einsum('kji', [x])") {
  check_op([](const Inputs& in) -> Tensor { return einsum("kji", {in["x"]}); });
}

TEST_CASE("einsum('...j->...', [x])") {
  check_op([](const Inputs& in) -> Tensor { return einsum("...j->...", {in["x"]}); });
}

TEST_CASE("einsum('i,j', [a, b])") {
  check_op([](const Inputs& in) -> Tensor { return einsum("i,j", {in["a"], in["b"]}); });
}

TEST_CASE("einsum('...qd, ...kd -> ...qk', [a, b])") {
  check_op([](const Inputs& in) -> Tensor { return einsum("...qd, ...kd -> ...qk", {in["a"], in["b"]}); });
}

TEST_CASE("einsum('bn,anm,bm->ba', [a, w, b])") {
  check_op([](const Inputs& in) -> Tensor { return einsum("bn,anm,bm->ba", {in["a"], in["w"], in["b"]}); });
}

TEST_CASE("einsum('ij,jk->', [a, b])") {
  check_op([](const Inputs& in) -> Tensor { return einsum("ij,jk->", {in["a"], in["b"]}); });
}

TEST_CASE("einsum('ij,jk', [a, b])") {
  check_op([](const Inputs& in) -> Tensor { return einsum("ij,jk", {in["a"], in["b"]}); });
}

TEST_SUITE_END();

}  // namespace gradus::testing
