// Each line is cut into pieces, one for a thread. A piece takes the total that enters it to
// scale * total + shift. A first pass finds those maps; the second applies the earlier pieces' and
// then goes through its own piece again.
#include <gradus/kernels/arrays.h>
#include <gradus/kernels/cuda/backend.h>
#include <gradus/kernels/cuda/building_blocks/elements.cuh>
#include <gradus/kernels/cuda/building_blocks/launch.cuh>
#include <gradus/kernels/unbounded.h>

#include <cmath>

namespace gradus::kernels::cuda {
namespace {

template <class T>
struct Affine {
  RunningTotal<T> scale;
  RunningTotal<T> shift;
};

/// The arrays are `out`, `x` and `links`.
struct Pieces {
  Walk<3> starts;
  Offsets<3> steps;
  Divisor line_count;
  int64_t length;
  int64_t piece_length;
  bool reverse;
  Elements x;
  Elements links;

  /// Calls `body(link, term, offset in out)` for each element of a piece, in the scan's order.
  template <class T, class Body>
  __device__ void visit(int64_t line, int64_t piece, const Body& body) const {
    const Offsets<3> start = starts.at(line);
    const int64_t end = std::min((piece + 1) * piece_length, length);
    for (int64_t done = piece * piece_length; done < end; ++done) {
      const int64_t i = reverse ? length - 1 - done : done;
      const T link =
          done > 0 && links.defined() ? links.load<T>(start[2] + (reverse ? i : i - 1) * steps[2]) : 1;
      body(link, x.load<T>(start[1] + i * steps[1]), start[0] + i * steps[0]);
    }
  }
};

template <class T>
__global__ void find_maps(const __grid_constant__ Pieces pieces, int64_t jobs, Affine<T>* maps) {
  for (const int64_t job : thread_range(jobs)) {
    const int64_t piece = job / pieces.line_count;
    Affine<T> map{1, 0};
    pieces.visit<T>(job - piece * pieces.starts.count(), piece, [&](T link, T term, int64_t /*offset*/) {
      // A shift of zero is no term at all, which an infinite link must not turn into NaN.
      map = {map.scale * link, map.shift == 0 ? RunningTotal<T>(term) : map.shift * link + term};
    });
    maps[job] = map;
  }
}

template <class T>
__global__ void scan_pieces(const __grid_constant__ Pieces pieces, int64_t jobs, const Affine<T>* maps,
                            Elements out) {
  const int64_t lines = pieces.starts.count();
  for (const int64_t job : thread_range(jobs)) {
    const int64_t piece = job / pieces.line_count;
    const int64_t line = job - piece * lines;
    RunningTotal<T> total = piece > 0 ? maps[line].shift : 0;
    for (int64_t earlier = line + lines; earlier < job; earlier += lines)
      total = total * maps[earlier].scale + maps[earlier].shift;
    pieces.visit<T>(line, piece, [&](T link, T term, int64_t offset) {
      total = total * link + term;
      out.store(offset, static_cast<T>(total));
    });
  }
}

template <class T>
void run(const Gpu& gpu, const Pieces& pieces, const Array& out) {
  const int64_t lines = pieces.starts.count();
  const int64_t jobs = lines * detail::ceil_div(pieces.length, pieces.piece_length);
  // None follows a last piece.
  const Array maps =
      empty({jobs - lines, sizeof(Affine<T>) / sizeof(T)}, detail::dtype_of<T>(), out.device());
  launch(gpu, find_maps<T>, threads_for(jobs - lines), pieces, jobs - lines, maps.data<Affine<T>>());
  launch(gpu, scan_pieces<T>, threads_for(jobs), pieces, jobs, maps.data<Affine<T>>(), out);
}

}  // namespace

void CudaBackend::scan(const Scan& scan, const Array& x, const Array& links, const Array& out) {
  if (out.numel() == 0) return;
  constexpr int64_t kShortestPiece = 32;
  const int64_t dim = scan.dim;
  const int64_t length = x.size(dim);
  const detail::Strides& link_strides = (links.defined() ? links : x).strides();
  const Walk<3> starts(Loop(replaced(x.shape(), dim, 1), {out.strides(), x.strides(), link_strides}));
  // The square root balances a thread's own piece against the maps before it.
  const int64_t piece_length =
      std::max(static_cast<int64_t>(std::sqrt(static_cast<double>(length))), kShortestPiece);
  const Pieces pieces{starts,
                      {out.stride(dim), x.stride(dim), link_strides[dim]},
                      Divisor(starts.count()),
                      length,
                      piece_length,
                      scan.reverse,
                      x,
                      links};
  is_floating_point(out.dtype()) ? run<double>(gpu_, pieces, out) : run<int64_t>(gpu_, pieces, out);
}

}  // namespace gradus::kernels::cuda
