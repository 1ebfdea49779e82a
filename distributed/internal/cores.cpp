#include <gradus/core/threads.h>
#include <gradus/distributed/internal/cores.h>

#include <sched.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>

namespace gradus::detail {
namespace {

bool is_set(const char* variable) { return std::getenv(variable) != nullptr; }

// Unless told otherwise, Open MPI pins each of one or two ranks to a single core, whatever the host has.
bool is_pinned_by_default(int64_t ranks) {
  constexpr std::array kPlacements{"OMPI_MCA_hwloc_base_binding_policy", "OMPI_MCA_hwloc_base_cpu_set",
                                   "OMPI_MCA_hwloc_base_cpu_list", "OMPI_MCA_rmaps_base_mapping_policy",
                                   "OMPI_MCA_orte_rankfile"};
  return ranks <= 2 && is_set("OMPI_MCA_orte_bound_at_launch") && std::ranges::none_of(kPlacements, is_set);
}

cpu_set_t cores_of(pid_t process) {
  cpu_set_t cores{};
  sched_getaffinity(process, sizeof(cores), &cores);
  return cores;
}

}  // namespace

void share_cores(Group& group) {
  if (is_pinned_by_default(group.size())) {
    const cpu_set_t of_launcher = cores_of(getppid());
    sched_setaffinity(0, sizeof(of_launcher), &of_launcher);
  }
  const cpu_set_t own = cores_of(0);
  const auto sharers = std::ranges::count_if(group.host().exchange(own), [&](cpu_set_t other) {
    CPU_AND(&other, &other, &own);
    return CPU_COUNT(&other) > 0;
  });
  if (!is_set("OMP_NUM_THREADS") && sharers > 0)
    set_num_threads(std::max(1, CPU_COUNT(&own) / static_cast<int>(sharers)));
}

}  // namespace gradus::detail
