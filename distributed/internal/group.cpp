#include <gradus/core/internal/check.h>
#include <gradus/distributed/internal/group.h>

#include <algorithm>

namespace gradus::detail {
namespace {

constexpr const char* kLeaving = "the end of its World";

}  // namespace

void Group::agree(const std::string& call) {
  GRADUS_CHECK(!has_left_, "distributed: the World has ended before {}", call);
  using Text = std::array<char, 256>;
  Text own{};
  call.copy(own.data(), own.size() - 1);
  const std::vector<Text> calls = direct_.mpi().exchange(own);
  const auto odd = std::ranges::find_if(calls, [&](const Text& each) { return each != calls[0]; });
  if (odd == calls.end()) return;
  if (std::ranges::any_of(calls, [](const Text& each) { return std::string_view(each.data()) == kLeaving; }))
    mpi::abandon();
  fail("distributed: the ranks are out of step: rank 0 is at {}, but rank {} is at {}", calls[0].data(),
       odd - calls.begin(), odd->data());
}

void Group::leave(bool under_exception) noexcept {
  try {
    if (under_exception && size() > 1) {
      mpi::abandon();
      fail("distributed: rank {} of {} leaves under an exception, which ends the job", rank(), size());
    }
    if (!mpi::is_abandoned()) agree(kLeaving);
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
  }
  has_left_ = true;
}

std::string described(const Array& values) {
  return fmt::format("{} {} on {}", values.dtype(), values.shape(),
                     values.device().is_cpu() ? "the CPU" : "a GPU");
}

}  // namespace gradus::detail
