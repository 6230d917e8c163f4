#include "runtime/training/dmd.hpp"

#include <Eigen/Core>

#include "runtime/kernels/symmetric_eigen.hpp"
#include "runtime/training/lengths.hpp"

namespace lockstep {
namespace {

using Eigen::Index;
using Eigen::MatrixXd;
using Eigen::VectorXd;

std::vector<double> stored(const MatrixXd& matrix) { return {matrix.data(), matrix.data() + matrix.size()}; }

auto part_of(std::span<const float> snapshot, Index first, Index count) {
  return Eigen::Map<const Eigen::VectorXf>(snapshot.data() + first, count);
}

/// The inner products of all changes between snapshots, taken over blocks that stay in the cache.
MatrixXd products_of_changes(const std::vector<std::span<const float>>& snapshots) {
  const Index changes = std::ssize(snapshots) - 1;
  const Index length = std::ssize(snapshots.front());
  MatrixXd products = MatrixXd::Zero(changes, changes);
  MatrixXd block;
  for (Index first = 0; first < length; first += block.rows()) {
    const Index rows = std::min<Index>(256, length - first);
    block.resize(rows, changes);
    for (Index i = 0; i < changes; ++i) {
      block.col(i) =
          (part_of(snapshots[i + 1], first, rows) - part_of(snapshots[i], first, rows)).cast<double>();
      for (Index j = 0; j <= i; ++j) products(j, i) = products(i, j) += block.col(i).dot(block.col(j));
    }
  }
  return products;
}

}  // namespace

Dmd::Dmd(std::vector<std::span<const float>> snapshots, size_t most_modes)
    : snapshots_(std::move(snapshots)) {
  const MatrixXd products = products_of_changes(snapshots_);
  const Index m = products.rows() - 1;
  // The SVD of X by the eigenvectors of X'X, so that no long matrix is factorised. They come in ascending
  // order. A mode no larger than the snapshots' rounding is noise.
  std::vector<double> matrix = stored(products.topLeftCorner(m, m));
  const std::vector<double> values = kernels::diagonalise(matrix, m);
  const Eigen::Map<const VectorXd> eigenvalues(values.data(), m);
  const MatrixXd eigenvectors = Eigen::Map<const MatrixXd>(matrix.data(), m, m).transpose();
  const double noise = 0x1p-44 * squared_length(snapshots_.back());
  const Index modes = std::min((eigenvalues.array() > noise).count(), static_cast<Index>(most_modes));
  const MatrixXd mixing =
      eigenvectors.rightCols(modes) * eigenvalues.tail(modes).array().rsqrt().matrix().asDiagonal();
  const MatrixXd projected = mixing.transpose().lazyProduct(products.topRightCorner(m, m));  // U'Y
  mixing_ = stored(mixing);
  map_ = stored(projected.lazyProduct(mixing));
  start_ = stored(projected.rightCols(1));
}

void Dmd::advance(std::span<float> values, int64_t steps) const {
  const Index modes = std::ssize(start_);
  const Eigen::Map<const MatrixXd> map(map_.data(), modes, modes);
  const Eigen::Map<const MatrixXd> mixing(mixing_.data(), std::ssize(snapshots_) - 2, modes);
  VectorXd state = Eigen::Map<const VectorXd>(start_.data(), modes);
  VectorXd total = VectorXd::Zero(modes);
  for (int64_t step = 0; step < steps; ++step) {
    total += state;
    state = map.lazyProduct(state).eval();
  }
  const VectorXd shares = mixing.lazyProduct(total);
  const Index length = std::ssize(values);
  for (Index i = 0; i < shares.size(); ++i) {
    Eigen::Map<Eigen::VectorXf>(values.data(), length) +=
        static_cast<float>(shares[i]) *
        (part_of(snapshots_[i + 2], 0, length) - part_of(snapshots_[i + 1], 0, length));
  }
}

}  // namespace lockstep
