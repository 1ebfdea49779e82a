// The state of each thread that public headers read. It is defined here and not inline, or a plugin built
// with -fvisibility=hidden would have a copy of its own.
#include <gradus/autograd/autocast.h>
#include <gradus/autograd/grad_mode.h>
#include <gradus/autograd/record.h>

namespace gradus::detail {

constinit thread_local bool grad_enabled = true;
constinit thread_local std::optional<DType> autocast;
constinit thread_local Observer* observer = nullptr;

}  // namespace gradus::detail
