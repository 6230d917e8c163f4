// A product with a matrix commutes with sums over links and with scaling a row. So one that widens is put off
// until after them, one that narrows is done before them, and one on links is done once at the node instead.
// Whatever is built and then not used is never run.
#include "runtime/operations/operations.hpp"

namespace lockstep::ops {
namespace {

using kernels::Binary;

bool optimised(Value x) { return x->trace->options.optimised; }

/// The product that `value` is, if it is better done later. At equal widths that spares the backward round
/// of an input that needs no gradient.
std::optional<Product> postponed(Value value) {
  const auto product = optimised(value) ? product_of(value) : std::nullopt;
  const bool later = product && (product->x->width < product->width ||
                                 (product->x->width == product->width && !product->x->trainable));
  return later ? product : std::nullopt;
}

Value scaling_of(Value x) {
  const std::vector<Value> factors = operands_of(Binary::multiply, x);
  return !factors.empty() && factors[1]->width == 1 ? factors[1] : nullptr;
}

std::vector<Value> terms_of(Value x) {
  const std::vector<Value> terms = operands_of(Binary::add, x);
  const bool alike =
      !terms.empty() && terms[0]->width == terms[1]->width && terms[0]->domain == terms[1]->domain;
  return alike ? terms : std::vector<Value>();
}

/// Whether a product moved into `x` would come to lie before an exchange, or on sparse features.
bool reaches_transfer(Value x, int depth = 4) {
  if (const auto transfer = aggregate_of(x)) {
    return transfer->channel->cost == Channel::Cost::round &&
           (transfer->weights == nullptr || transfer->weights->width == 1);
  }
  if (depth == 0) return false;
  if (scaling_of(x) != nullptr) return reaches_transfer(x->inputs[0], depth - 1);
  return std::ranges::any_of(terms_of(x), [depth](Value term) { return reaches_transfer(term, depth - 1); });
}

bool made_of_sparse(Value x, int depth = 6) {
  if (is_sparse(x)) return true;
  if (depth == 0) return false;
  if (aggregate_of(x) || scaling_of(x) != nullptr) return made_of_sparse(x->inputs[0], depth - 1);
  const std::vector<Value> terms = terms_of(x);
  return !terms.empty() && made_of_sparse(terms[0], depth - 1) && made_of_sparse(terms[1], depth - 1);
}

/// Does the product on the operands of `x` instead. `x` is an aggregate, a scaled value or a sum.
Value moved_inward(const Product& product) {
  const auto of = [&](Value inner) { return linear({inner, product.matrix, product.width}); };
  Value x = product.x;
  if (const auto transfer = aggregate_of(x))
    return aggregate(transfer->channel, of(transfer->x), transfer->weights);
  if (Value scaling = scaling_of(x)) return combine(Binary::multiply, of(x->inputs[0]), scaling);
  return combine(Binary::add, of(x->inputs[0]), of(x->inputs[1]));
}

}  // namespace

Value linear(const Product& product) {
  Value x = product.x;
  if (!optimised(x)) return multiply(product);
  const auto of = [&](Value inner) { return linear({inner, product.matrix, product.width}); };
  if (const auto transfer = gather_of(x)) return gather(transfer->channel, of(transfer->x));
  if (Value own = expanded_of(x)) return expand(x->domain->channel, of(own));

  Value total = nullptr;
  size_t matrix = product.matrix;
  for (Value part : parts_of(x)) {
    Value term = linear({part, std::exchange(matrix, matrix + part->width * product.width), product.width});
    total = total == nullptr ? term : combine(Binary::add, total, term);
  }
  if (total != nullptr) return total;

  // A first layer's sum needs no backward round, so there moving the product must halve the width to pay.
  const bool narrows = product.width * (x->trainable ? 1 : 2) < x->width;
  const bool spreads = x->channel != nullptr && x->channel->cost == Channel::Cost::local && aggregate_of(x);
  const bool inward =
      !is_sparse(x) && (made_of_sparse(x) ? reaches_transfer(x) || spreads || scaling_of(x) != nullptr
                                          : narrows && reaches_transfer(x));
  return inward ? moved_inward(product) : multiply(product);
}

Value add(Value a, Value b) {
  const auto first = postponed(a);
  const auto second = postponed(b);
  if (!first || !second || first->matrix != second->matrix) return combine(Binary::add, a, b);
  return multiply({add(first->x, second->x), first->matrix, first->width});
}

Value times(Value a, Value b) {
  if (a->width < b->width) std::swap(a, b);
  const auto product = b->width == 1 && a->domain->kind != Domain::Kind::links ? postponed(a) : std::nullopt;
  if (!product) return combine(Binary::multiply, a, b);
  return multiply({times(product->x, b), product->matrix, product->width});
}

Value sum(Value per_link) {
  if (!optimised(per_link)) return sum_links(per_link);
  if (const auto product = product_of(per_link))
    return linear({sum(product->x), product->matrix, product->width});
  auto transfer = gather_of(per_link);
  const std::vector<Value> factors = operands_of(Binary::multiply, per_link);
  if (!factors.empty() && factors[1]->domain == per_link->domain && factors[1]->width < per_link->width) {
    transfer = gather_of(factors[0]);
    if (transfer) transfer->weights = factors[1];
  }
  if (!transfer) return sum_links(per_link);
  const auto product =
      transfer->weights == nullptr || transfer->weights->width == 1 ? postponed(transfer->x) : std::nullopt;
  if (!product) return aggregate(transfer->channel, transfer->x, transfer->weights);
  return multiply(
      {aggregate(transfer->channel, product->x, transfer->weights), product->matrix, product->width});
}

}  // namespace lockstep::ops
