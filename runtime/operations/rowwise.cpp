#include "partitions/support/errors.hpp"
#include "partitions/support/random.hpp"
#include "runtime/kernels/choices.hpp"
#include "runtime/kernels/exact_sums.hpp"
#include "runtime/operations/choices.hpp"

namespace lockstep::ops {
namespace {

using kernels::Binary;
using kernels::Function;

/// An operation that is one kernel call, with its gradient given as a function.
class Rowwise : public Operation {
 public:
  using Run = std::function<void(const Block&)>;
  using Gradient = std::function<Value(Value self, size_t input, Value own)>;

  Rowwise(Domain* of, size_t columns, std::vector<Value> from, Run kernel, Gradient backward = {})
      : Operation(of, columns, std::move(from)), run_(std::move(kernel)), gradient_(std::move(backward)) {}

  void run(const Block& block) override { run_(block); }
  Value gradient(size_t input, Value own) override {
    return gradient_ ? gradient_(this, input, own) : nullptr;
  }

  Sparsity sparsity;

 private:
  Run run_;
  Gradient gradient_;
};

/// Of the first input's shape, and computed value by value.
Rowwise* elementwise(const std::vector<Value>& inputs, Rowwise::Run run, Rowwise::Gradient gradient = {}) {
  Value x = inputs.front();
  auto* const result =
      x->trace->add<Rowwise>(x->domain, x->width, inputs, std::move(run), std::move(gradient));
  result->cheap = result->in_place = true;
  return result;
}

/// `value` keeps that share of its first input's numbers, and makes the others 0.
Value thinned(Rowwise* value, float share, bool stops_gradient) {
  value->sparsity = {share * sparsity_of(value->inputs[0]).density, stops_gradient};
  return value;
}

constexpr float positive_share = 0.5F;
bool is_relu(kernels::Unary unary) { return unary.function == Function::leaky_relu && unary.a == 0; }

Value without_gradient(Value value) {
  value->trainable = false;
  return value;
}

/// The gradient of an operand that was repeated to fit the other. Null if it is identically 0, as for a bias
/// before a batch norm: summing would give rounding noise, which Adam scales up to a full step.
Value summed_like(Value operand, Value gradient) {
  if (operand->domain != gradient->domain && gradient->has_zero_column_sums) return nullptr;
  if (operand->domain != gradient->domain) gradient = sum_rows(gradient);
  return operand->width == gradient->width ? gradient : sum_groups(gradient, operand->width);
}

/// `x` repeated to the shape of `like`.
Value repeated(Value x, Value like) {
  Value result = x->trace->add<Rowwise>(like->domain, like->width, std::vector{x}, [](const Block& b) {
    kernels::combine(Binary::second, b.out, {}, b.in[0]);
  });
  result->cheap = true;
  return result;
}

bool is_shared(Value x) { return x->domain->kind == Domain::Kind::shared; }

/// A shared value at each row of `domain`; any other as it is.
Value at_rows(Domain* domain, Value x) {
  return is_shared(x) && x->domain != domain
             ? combine(Binary::add, constant(*x->trace, domain, x->width, 0), x)
             : x;
}

class Combination : public Operation {
 public:
  Combination(Binary kind, Value a, Value b) : Operation(a->domain, a->width, {a, b}), binary(kind) {
    cheap = in_place = true;
    has_zero_column_sums = kind == Binary::add && a->has_zero_column_sums && b->has_zero_column_sums;
  }

  void run(const Block& block) override { kernels::combine(binary, block.out, block.in[0], block.in[1]); }
  Value gradient(size_t input, Value own) override {
    if (binary == Binary::equal) return nullptr;
    return summed_like(inputs[input], binary == Binary::add ? own : combine(binary, own, inputs[1 - input]));
  }

  Binary binary;
};

/// Copies runs of columns; what none covers is 0.
class Columns : public Operation {
 public:
  struct Piece {
    size_t from;
    size_t to;
    size_t count;
  };

  Columns(std::vector<Value> from, size_t columns, std::vector<Piece> pieces)
      : Operation(from.front()->domain, columns, from), pieces_(std::move(pieces)) {
    cheap = true;
    has_zero_column_sums = std::ranges::all_of(inputs, &Operation::has_zero_column_sums);
  }

  void run(const Block& block) override {
    if (pieces_.size() == 1 && pieces_[0].count < width) std::fill_n(block.out.data, block.out.size(), 0.0F);
    for (size_t i = 0; i < pieces_.size(); ++i) {
      const Piece piece = pieces_[i];
      kernels::copy({block.out.data + piece.to, block.out.rows, piece.count, width},
                    {block.in[i].data + piece.from, block.out.rows, piece.count, block.in[i].width});
    }
  }
  Value gradient(size_t input, Value own) override {
    const Piece piece = pieces_[input];
    return trace->add<Columns>(std::vector{own}, inputs[input]->width,
                               std::vector{Piece{piece.to, piece.from, piece.count}});
  }

 private:
  std::vector<Piece> pieces_;
};

class StraightThrough : public Operation {
 public:
  StraightThrough(Value hard, Value soft) : Operation(hard->domain, hard->width, {hard, soft}) {
    cheap = in_place = true;
  }
  void run(const Block& block) override { kernels::copy(block.out, block.in[0]); }
  Value gradient(size_t input, Value own) override { return input == 1 ? own : nullptr; }
};

class RowSum : public Operation {
 public:
  explicit RowSum(Value x) : Operation(&x->trace->shared, x->width, {x}, Mode::accumulated) {
    over = x->domain;
  }

  void prepare(Pass& /*pass*/) override {
    sums_.reset(width * (trace->options.exact_sums ? kernels::exact::limb_count : 1));
  }
  void run(const Block& block) override {
    const auto add_columns = trace->options.exact_sums ? kernels::exact::add_columns : kernels::add_columns;
    add_columns(sums_.of(block.thread), block.in[0]);
  }
  void finish(Pass& pass, Tile out) override {
    std::span<double> sums = sums_.total();
    if (trace->options.exact_sums) {
      const Communicator& comm = pass.scene.share.comm;
      comm.reduce(Reduction::sum, sums);
      sums = kernels::exact::round_sums(sums);
      if (!comm.is_root()) std::ranges::fill(sums, 0);
    }
    std::ranges::copy(sums, out.data);
  }
  Value gradient(size_t /*input*/, Value own) override { return repeated(own, inputs[0]); }

 private:
  ThreadSums sums_;
};

/// The keys of a block's rows. A link's is that of its target and its place there.
const uint64_t* keys_of(const Domain& domain, const Block& block) {
  if (domain.kind == Domain::Kind::rows) return domain.rows->keys.data() + block.begin;
  thread_local Array<uint64_t> keys;
  keys.assign(1, 0);
  if (domain.kind == Domain::Kind::shared) return keys.data();
  keys.resize(block.out.rows);
  for (size_t row = block.begin, next = 0; row < block.end; ++row) {
    const size_t links = domain.channel->route->sources[row].size();
    std::iota(keys.data() + next, keys.data() + next + links,
              mix(domain.channel->target->rows->keys[row] + 1));
    next += links;
  }
  return keys.data();
}

Value masked(Value x, float probability, uint64_t site) {
  Rowwise* const result = elementwise(
      {x},
      [=, domain = x->domain](const Block& b) {
        kernels::drop({probability, hash_of(b.pass.key, site)}, b.out, b.in[0], keys_of(*domain, b));
      },
      [=](Value /*self*/, size_t /*input*/, Value own) { return masked(own, probability, site); });
  return thinned(result, 1 - probability, sparsity_of(x).stops_gradient);
}

Value unary_gradient(kernels::Unary unary, Value y, Value own) {
  if (unary.function == Function::affine) return unary.a == 1 ? own : apply({Function::affine, unary.a}, own);
  if (is_relu(unary)) {
    Value signs = y->trace->add<Rowwise>(y->domain, kernels::sign_width(y->width), std::vector{y},
                                         [](const Block& b) { kernels::record_signs(b.out, b.in[0]); });
    const auto keep = [](const Block& b) { kernels::keep_positive(b.out, b.in[0], b.in[1]); };
    return thinned(elementwise({own, signs}, keep), positive_share, false);
  }
  return elementwise({own, y},
                     [unary](const Block& b) { kernels::apply_derivative(unary, b.out, b.in[0], b.in[1]); });
}

}  // namespace

Value apply(kernels::Unary unary, Value x) {
  Rowwise* const result = elementwise(
      {x}, [unary](const Block& b) { kernels::apply(unary, b.out, b.in[0]); },
      [unary](Value self, size_t /*input*/, Value own) { return unary_gradient(unary, self, own); });
  result->has_zero_column_sums =
      unary.function == Function::affine && unary.b == 0 && x->has_zero_column_sums;
  return is_relu(unary) ? thinned(result, positive_share, true) : result;
}

Sparsity sparsity_of(Value x) {
  const auto* const rowwise = x->trace->options.optimised ? dynamic_cast<Rowwise*>(x) : nullptr;
  return rowwise != nullptr ? rowwise->sparsity : Sparsity{};
}

Value combine(Binary binary, Value a, Value b) {
  const auto order = [](Value x) { return std::pair(!is_shared(x), x->width); };
  if (order(a) < order(b)) std::swap(a, b);
  if (a->width < b->width) return combine(binary, at_rows(a->domain, b), a);
  if (a->domain != b->domain && !is_shared(b)) {
    throw RunError("the model combines values of different rows: {} and {}", a->domain->name,
                   b->domain->name);
  }
  if (a->width % b->width != 0)
    throw RunError("the model combines values of widths {} and {}", a->width, b->width);
  return a->trace->add<Combination>(binary, a, b);
}

std::vector<Value> operands_of(Binary binary, Value x) {
  const auto* const combination = dynamic_cast<Combination*>(x);
  return combination != nullptr && combination->binary == binary ? x->inputs : std::vector<Value>();
}

Value sum_groups(Value x, size_t groups) {
  if (groups == 0 || x->width % groups != 0)
    throw RunError("the model cuts a width of {} into {} groups", x->width, groups);
  return x->trace->add<Rowwise>(
      x->domain, groups, std::vector{x}, [](const Block& b) { kernels::sum_groups(b.out, b.in[0]); },
      [x](Value /*self*/, size_t /*input*/, Value own) { return repeated(own, x); });
}

Value slice(Value x, size_t first, size_t count) {
  if (count == 0 || first + count > x->width) {
    throw RunError("the model takes {} columns from column {} of a width of {}", count, first, x->width);
  }
  return count == x->width
             ? x
             : x->trace->add<Columns>(std::vector{x}, count, std::vector{Columns::Piece{first, 0, count}});
}

Value concatenate(const std::vector<Value>& parts) {
  if (parts.size() == 1) return parts.front();
  Domain* const domain = std::ranges::min(parts, {}, is_shared)->domain;
  std::vector<Value> inputs;
  std::vector<Columns::Piece> pieces;
  size_t width = 0;
  for (Value part : parts) {
    if (inputs.emplace_back(at_rows(domain, part))->domain != domain)
      throw RunError("the model concatenates values of different rows");
    pieces.push_back({0, std::exchange(width, width + part->width), part->width});
  }
  return parts.front()->trace->add<Columns>(inputs, width, pieces);
}

std::vector<Value> parts_of(Value x) {
  return dynamic_cast<Columns*>(x) != nullptr && x->inputs.size() > 1 ? x->inputs : std::vector<Value>();
}

Value dropout(Value x, float probability) {
  if (!x->trace->options.training || probability == 0) return x;
  if (!(probability > 0 && probability < 1))
    throw InputError("a dropout probability must be below 1, not {}", probability);
  const uint64_t site = x->trace->next_coin_site();
  Value sparse = drop_if_sparse(x, probability, site);
  return sparse != nullptr ? sparse : masked(x, probability, site);
}

Value detach(Value x) {
  return without_gradient(elementwise({x}, [](const Block& b) { kernels::copy(b.out, b.in[0]); }));
}

Value select(Value condition, Value a, Value b) {
  const std::vector inputs{condition, a, b};
  Domain* const domain = std::ranges::min(inputs, {}, is_shared)->domain;
  if (a->width != b->width || a->width % condition->width != 0 ||
      std::ranges::any_of(inputs, [&](Value x) { return !is_shared(x) && x->domain != domain; })) {
    throw RunError("the model chooses between values of different shapes, of widths {} and {} by {}",
                   a->width, b->width, condition->width);
  }
  const auto gradient = [=](Value /*self*/, size_t input, Value own) {
    Value factor = condition;
    if (input == 0) factor = combine(Binary::add, a, apply({Function::affine, -1}, b));
    if (input == 2) factor = apply({Function::affine, -1, 1}, condition);
    return summed_like(inputs[input], combine(Binary::multiply, own, factor));
  };
  Value chosen = a->trace->add<Rowwise>(
      domain, a->width, inputs,
      [](const Block& block) { kernels::select(block.out, block.in[0], block.in[1], block.in[2]); },
      gradient);
  chosen->cheap = true;
  return chosen;
}

Value positive(Value x) {
  return without_gradient(elementwise({x}, [](const Block& b) { kernels::positive(b.out, b.in[0]); }));
}

Value one_hot_max(Value x) {
  return without_gradient(elementwise({x}, [](const Block& b) { kernels::one_hot_max(b.out, b.in[0]); }));
}

Value straight_through(Value hard, Value soft) {
  if (hard->domain != soft->domain || hard->width != soft->width)
    throw RunError("the model passes a gradient between widths {} and {}", hard->width, soft->width);
  if (!hard->trace->options.training) return hard;
  return hard->trace->add<StraightThrough>(hard, soft);
}

bool estimates_gradient(const Trace& trace) {
  return std::ranges::any_of(trace.operations(), [](const auto& operation) {
    return dynamic_cast<StraightThrough*>(operation.get()) != nullptr;
  });
}

Value sum_rows(Value x) { return x->trace->add<RowSum>(x); }

}  // namespace lockstep::ops
