// Takes the place of nccl.cpp in a build without CUDA or without NCCL's header.
#include <gradus/distributed/internal/nccl.h>

namespace gradus::detail {

std::unique_ptr<Carrier> connect_nccl(Device /*gpu*/, mpi::Communicator& /*world*/,
                                      mpi::Communicator& /*host*/) {
  return nullptr;
}

}  // namespace gradus::detail
