#include "plugin.h"

using namespace gradus;

extern "C" [[gnu::visibility("default")]] const Plugin plugin;

const Plugin plugin{
    .doubled =
        [](const Tensor& x) {
          return record("doubled", x.detach() * 2, {x}, [](Backward& b) { b.give(0, b.grad() * 2); });
        },
    .squared_without_grad =
        [](const Tensor& x) {
          const NoGrad no_grad;
          return square(x);
        },
    .draw = [] { return rand({3}); },
    .autocast_dtype = [] { return autocast_dtype(); },
    .threads = [] { return get_num_threads(); },
    .mark_scope = [] { const ProfileScope scope("in the plugin"); },
};
