#include <fmt/core.h>

#include "partitions/support/threads.hpp"
#include "runtime/kernels/exact_sums.hpp"
#include "runtime/kernels/zero_skipping.hpp"
#include "runtime/operations/operations.hpp"

namespace lockstep::ops {
namespace {

/// Whether a product of `x` with rows of that width should skip the zeros of `x`. The trace decides, and not
/// the numbers, so that equal rows take the same way wherever they lie.
bool skips(Value x, size_t width) { return kernels::skipping_pays(sparsity_of(x).density, width); }

auto product_kernel(Value x, size_t width) {
  return skips(x, width) ? kernels::multiply_skipping : kernels::multiply;
}

class MatrixGradient : public Operation {
 public:
  MatrixGradient(Value x, Value own, size_t matrix)
      : Operation(x->domain, 0, {x, own}),
        matrix_(matrix),
        kernel_(skips(x, own->width) ? kernels::add_outer_products_skipping : kernels::add_outer_products) {}
  void run(const Block& b) override {
    kernel_(b.pass.gradients[b.thread].data() + matrix_, b.in[0], b.in[1]);
  }

 private:
  size_t matrix_;
  decltype(&kernels::add_outer_products) kernel_;
};

class ExactMatrixGradient : public Operation {
 public:
  ExactMatrixGradient(Value x, Value grad_output, size_t matrix_offset)
      : Operation(x->domain, 0, {x, grad_output}), matrix_offset_(matrix_offset) {}
  void run(const Block& b) override {
    kernels::exact::add_outer_products(
        &b.pass.exact_gradients[b.thread][matrix_offset_ * kernels::exact::limb_count], b.in[0], b.in[1]);
  }

 private:
  size_t matrix_offset_;
};

/// A MatrixGradient where the gradient has the zeros, and so is the factor on the left. That gives the
/// transpose.
class TransposedMatrixGradient : public Operation {
 public:
  TransposedMatrixGradient(Value x, Value own, size_t matrix)
      : Operation(&x->trace->shared, 0, {x, own}, Mode::accumulated),
        matrix_(matrix),
        size_(x->width * own->width) {
    over = x->domain;
  }

  void prepare(Pass& pass) override {
    sums_ = pass.pool.take((thread_count() + 1) * size_);
    std::fill_n(sums_.data(), thread_count() * size_, 0.0F);
  }
  void run(const Block& b) override {
    kernels::add_outer_products_skipping(&sums_[b.thread * size_], b.in[1], b.in[0]);
  }
  void finish(Pass& pass, Tile /*out*/) override {
    const Tile upright{&sums_[thread_count() * size_], 1, size_};
    for (int thread = 0; thread < thread_count(); ++thread) {
      kernels::transpose(upright.data, &sums_[thread * size_], inputs[1]->width, inputs[0]->width);
      const Tile gradient{pass.gradients[thread].data() + matrix_, 1, size_};
      kernels::combine(kernels::Binary::add, gradient, gradient, upright);
    }
    pass.pool.give_back(std::exchange(sums_, {}));
  }

 private:
  size_t matrix_;
  size_t size_;
  Array<float> sums_;  // of each thread, and room for one more
};

/// The transpose of a matrix among the weights.
class Transpose : public Operation {
 public:
  Transpose(Domain* shared, const Product& product)
      : Operation(shared, product.x->width * product.width, {}),
        matrix_(product.matrix),
        columns_(product.width) {}
  void run(const Block& b) override {
    kernels::transpose(b.out.data, b.pass.weights.values.data() + matrix_, width / columns_, columns_);
  }

 private:
  size_t matrix_;
  size_t columns_;
};

class InputGradient : public Operation {
 public:
  InputGradient(Value own, Value transposed, size_t columns)
      : Operation(own->domain, columns, {own, transposed}), kernel_(product_kernel(own, columns)) {
    has_zero_column_sums = own->has_zero_column_sums;
  }
  void run(const Block& b) override { kernel_(b.out, b.in[0], b.in[1].data); }

 private:
  decltype(&kernels::multiply) kernel_;
};

/// The same, found only where the input is not 0.
class NeededInputGradient : public Operation {
 public:
  NeededInputGradient(Value x, Value own, size_t matrix)
      : Operation(x->domain, x->width, {x, own}), matrix_(matrix) {}
  void run(const Block& b) override {
    kernels::multiply_where(b.out, b.in[0], b.in[1], b.pass.weights.values.data() + matrix_);
  }

 private:
  size_t matrix_;
};

class DenseProduct : public Operation {
 public:
  explicit DenseProduct(const Product& product)
      : Operation(product.x->domain, product.width, {product.x}),
        matrix(product.matrix),
        kernel_(product_kernel(product.x, product.width)) {
    trainable = true;
  }

  void run(const Block& b) override { kernel_(b.out, b.in[0], b.pass.weights.values.data() + matrix); }
  Value gradient(size_t /*input*/, Value own) override {
    Value x = inputs[0];
    if (!skips(own, x->width) && skips(x, width) && sparsity_of(x).stops_gradient)
      return trace->add<NeededInputGradient>(x, own, matrix);
    Value transposed = trace->once(fmt::format("{} rows from {}, transposed", x->width, matrix), [&] {
      return trace->add<Transpose>(&trace->shared, Product{x, matrix, width});
    });
    return trace->add<InputGradient>(own, transposed, x->width);
  }
  Value weight_gradient(Value own) override {
    Value x = inputs[0];
    if (trace->options.exact_sums) return trace->add<ExactMatrixGradient>(x, own, matrix);
    if (!skips(x, width) && skips(own, x->width)) return trace->add<TransposedMatrixGradient>(x, own, matrix);
    return trace->add<MatrixGradient>(x, own, matrix);
  }

  size_t matrix;

 private:
  decltype(&kernels::multiply) kernel_;
};

}  // namespace

Value multiply(const Product& product) {
  Trace& trace = *product.x->trace;
  return trace.once(fmt::format("{} times {}", product.x->index, product.matrix), [&] {
    Value sparse = multiply_if_sparse(product.x, product.matrix, product.width);
    return sparse != nullptr ? sparse : trace.add<DenseProduct>(product);
  });
}

std::optional<Product> product_of(Value value) {
  const auto* const product = dynamic_cast<DenseProduct*>(value);
  return product == nullptr ? std::nullopt
                            : std::optional(Product{value->inputs[0], product->matrix, value->width});
}

}  // namespace lockstep::ops
