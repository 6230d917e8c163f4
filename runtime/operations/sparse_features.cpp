// Bags of words and one-hot categories. Dropout and the first product work on their entries alone, with the
// same masks and results as on the dense rows.
#include "partitions/support/random.hpp"
#include "runtime/kernels/exact_sums.hpp"
#include "runtime/operations/operations.hpp"

namespace lockstep::ops {
namespace {

struct Mask {
  float probability = 0;
  uint64_t site = 0;
};

/// A block's entries after dropout.
struct Entries {
  kernels::Links links;
  float* values;
  size_t count;

  Entries(const Block& block, const Domain& nodes, Mask mask) {
    Features& features = block.pass.scene.node_features;
    const size_t* const offsets = features.columns.offsets.data();
    links = {offsets + block.begin, features.columns.items.data()};
    values = features.values.data() + offsets[block.begin];
    count = offsets[block.end] - offsets[block.begin];
    if (mask.probability == 0) return;
    thread_local Array<float> kept;
    if (kept.size() < count) kept.resize(2 * count);
    kernels::drop_entries({mask.probability, hash_of(block.pass.key, mask.site)}, kept.data(), values, links,
                          block.end - block.begin, nodes.rows->keys.data() + block.begin);
    values = kept.data();
  }
};

class SparseFeatures : public Operation {
 public:
  SparseFeatures(Domain* nodes, size_t columns, Mask dropped) : Operation(nodes, columns, {}), mask(dropped) {
    cheap = true;
  }

  void run(const Block& block) override {
    const Entries entries(block, *domain, mask);
    const size_t* const offsets = entries.links.offsets;
    std::fill_n(block.out.data, block.out.size(), 0.0F);
    for (size_t row = 0; row < block.out.rows; ++row) {
      for (size_t entry = offsets[row]; entry < offsets[row + 1]; ++entry) {
        block.out.row(row)[entries.links.sources[entry]] = entries.values[entry - offsets[0]];
      }
    }
  }

  Mask mask;
};

class SparseProductGradient : public Operation {
 public:
  SparseProductGradient(Value own, size_t matrix, Mask mask)
      : Operation(own->domain, 0, {own}), matrix_(matrix), mask_(mask) {}

  void run(const Block& block) override {
    const Entries entries(block, *domain, mask_);
    if (trace->options.exact_sums) {
      kernels::exact::scatter_scaled(
          &block.pass.exact_gradients[block.thread][matrix_ * kernels::exact::limb_count], entries.links,
          entries.values, block.in[0]);
      return;
    }
    kernels::scatter_scaled(block.pass.gradients[block.thread].data() + matrix_, entries.links,
                            entries.values, block.in[0]);
  }

 private:
  size_t matrix_;
  Mask mask_;
};

class SparseProduct : public Operation {
 public:
  SparseProduct(const SparseFeatures& x, size_t matrix, size_t columns)
      : Operation(x.domain, columns, {}), features_(x.width), matrix_(matrix), mask_(x.mask) {
    trainable = true;
  }

  void run(const Block& block) override {
    const Entries entries(block, *domain, mask_);
    kernels::aggregate(block.out, entries.links,
                       {{block.pass.weights.values.data() + matrix_, features_, width}},
                       {{entries.values, entries.count, 1}}, kernels::Summation::fast);
  }
  Value weight_gradient(Value own) override { return trace->add<SparseProductGradient>(own, matrix_, mask_); }

 private:
  size_t features_;
  size_t matrix_;
  Mask mask_;
};

const SparseFeatures* as_sparse(Value x) {
  return x->trace->options.optimised ? dynamic_cast<SparseFeatures*>(x) : nullptr;
}

}  // namespace

Value sparse_features(Trace& trace, Domain* nodes) {
  return trace.add<SparseFeatures>(nodes, trace.data.node_features.width, Mask{});
}

bool is_sparse(Value x) { return as_sparse(x) != nullptr; }

Value drop_if_sparse(Value x, float probability, uint64_t site) {
  const SparseFeatures* const sparse = as_sparse(x);
  if (sparse == nullptr || sparse->mask.probability > 0) return nullptr;
  return x->trace->add<SparseFeatures>(x->domain, x->width, Mask{probability, site});
}

Value multiply_if_sparse(Value x, size_t matrix, size_t width) {
  const SparseFeatures* const sparse = as_sparse(x);
  return sparse == nullptr ? nullptr : x->trace->add<SparseProduct>(*sparse, matrix, width);
}

}  // namespace lockstep::ops
