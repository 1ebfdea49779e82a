#include <gradus/autograd/fuse.h>
#include <gradus/autograd/observer.h>
#include <gradus/kernels/fuse/scope.h>

#include <exception>

namespace gradus {
namespace {

bool is_timed() {
  for (const detail::Observer* each = detail::observer; each != nullptr; each = each->outer())
    if (each->takes_times()) return true;
  return false;
}

constexpr kernels::fuse::Reporter kToObservers{
    .is_listening = is_timed,
    .begin = [](std::string_view name) { detail::begin_scope(detail::ScopeKind::Stretch, name); },
    .end = detail::end_scope};

}  // namespace

Fuse::Fuse(bool is_wanted) {
  if (is_wanted && kernels::fuse::open_scope(kToObservers)) exceptions_ = std::uncaught_exceptions();
}

Fuse::~Fuse() noexcept(false) {
  if (exceptions_ >= 0) kernels::fuse::close_scope(std::uncaught_exceptions() == exceptions_);
}

detail::FuseUnlessTimed::FuseUnlessTimed() : Fuse(!is_timed()) {}

}  // namespace gradus
