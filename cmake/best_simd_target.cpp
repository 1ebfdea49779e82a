// Exits with the position, in the list AVX3, AVX2, SCALAR, of the best target that this CPU can run.
#include <hwy/targets.h>

int main() {
  const auto supported = hwy::SupportedTargets();
  return (supported & HWY_AVX3) != 0 ? 0 : (supported & HWY_AVX2) != 0 ? 1 : 2;
}
