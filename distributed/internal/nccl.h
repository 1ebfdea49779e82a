#pragma once

#include <gradus/distributed/internal/mpi.h>

namespace gradus::detail {

/// Joins the ranks' GPUs with NCCL. All ranks call it together. It gives null on all of them if any
/// two share a GPU, which NCCL does not allow, or if the build has no NCCL.
std::unique_ptr<Carrier> connect_nccl(Device gpu, mpi::Communicator& world, mpi::Communicator& host);

}  // namespace gradus::detail
