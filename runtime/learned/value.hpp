#pragma once
// What a learned node program computes with. A value is written as one node's, and stands for all nodes' at
// once; nothing here can index it by node. docs/learned-programs.md is the guide.

#include <cstddef>
#include <type_traits>
#include <vector>

namespace lockstep {

class Operation;

struct AtNode {};      // one row at a node, a virtual node or an agent
struct AtPort {};      // one row for each of its ports
struct AtGraph {};     // one row for a graph, or for a pair of nodes
struct Everywhere {};  // the same everywhere, as weights are

namespace detail {

enum class Function { relu, leaky_relu, elu, sigmoid, tanh, exp, log, sqrt, rsqrt, reciprocal };

size_t width_of(const Operation* x);
Operation* apply(Function function, Operation* x, float slope = 0);
Operation* affine(Operation* x, float factor, float offset);
Operation* add(Operation* a, Operation* b);
Operation* times(Operation* a, Operation* b);
Operation* concatenate(const std::vector<Operation*>& parts);
Operation* slice(Operation* x, size_t first, size_t count);
Operation* sum_groups(Operation* x, size_t groups);
Operation* dropout(Operation* x, float probability);

/// A node's value meets a port's at each port; a shared value meets any other where that is.
template <class A, class B>
using Meeting = std::conditional_t<std::is_same_v<A, Everywhere> || std::is_same_v<B, AtPort>, B, A>;
template <class A, class B>
concept Meet = std::is_same_v<A, B> || std::is_same_v<A, Everywhere> || std::is_same_v<B, Everywhere> ||
               (!std::is_same_v<A, AtGraph> && !std::is_same_v<B, AtGraph>);

}  // namespace detail

/// A row of floats. It is only a handle: nothing is computed until the whole program is known.
template <class Where>
class Value {
 public:
  explicit Value(Operation* recorded) : operation_(recorded) {}
  size_t width() const { return detail::width_of(operation_); }
  /// For the runtime, to which alone its type is known.
  Operation* operation() const { return operation_; }

 private:
  Operation* operation_;
};

using NodeValue = Value<AtNode>;
using PortValue = Value<AtPort>;
using GraphValue = Value<AtGraph>;
using SharedValue = Value<Everywhere>;

// Arithmetic is column by column. If one side is narrower by a whole factor, each of its columns serves a run
// of the other's: a width of 1 scales the row, and a width of h scales h heads.

template <class A, detail::Meet<A> B>
auto operator+(Value<A> a, Value<B> b) {
  return Value<detail::Meeting<A, B>>(detail::add(a.operation(), b.operation()));
}
template <class A, detail::Meet<A> B>
auto operator*(Value<A> a, Value<B> b) {
  return Value<detail::Meeting<A, B>>(detail::times(a.operation(), b.operation()));
}
template <class W>
Value<W> operator*(float factor, Value<W> x) {
  return Value<W>(detail::affine(x.operation(), factor, 0));
}
template <class W>
Value<W> operator+(Value<W> x, float offset) {
  return Value<W>(detail::affine(x.operation(), 1, offset));
}
template <class W>
Value<W> operator+(float offset, Value<W> x) {
  return x + offset;
}
template <class A, class B>
auto operator-(Value<A> a, Value<B> b) {
  return a + -1.0F * b;
}
template <class A, class B>
auto operator/(Value<A> a, Value<B> b) {
  return a * Value<B>(detail::apply(detail::Function::reciprocal, b.operation()));
}

template <class W>
Value<W> relu(Value<W> x) {
  return Value<W>(detail::apply(detail::Function::relu, x.operation()));
}
template <class W>
Value<W> leaky_relu(Value<W> x, float slope) {
  return Value<W>(detail::apply(detail::Function::leaky_relu, x.operation(), slope));
}
template <class W>
Value<W> elu(Value<W> x) {
  return Value<W>(detail::apply(detail::Function::elu, x.operation()));
}
template <class W>
Value<W> sigmoid(Value<W> x) {
  return Value<W>(detail::apply(detail::Function::sigmoid, x.operation()));
}
template <class W>
Value<W> tanh(Value<W> x) {
  return Value<W>(detail::apply(detail::Function::tanh, x.operation()));
}
template <class W>
Value<W> exp(Value<W> x) {
  return Value<W>(detail::apply(detail::Function::exp, x.operation()));
}
template <class W>
Value<W> log(Value<W> x) {
  return Value<W>(detail::apply(detail::Function::log, x.operation()));
}
template <class W>
Value<W> sqrt(Value<W> x) {
  return Value<W>(detail::apply(detail::Function::sqrt, x.operation()));
}
template <class W>
Value<W> rsqrt(Value<W> x) {
  return Value<W>(detail::apply(detail::Function::rsqrt, x.operation()));
}

/// Side by side. If any part is a port's, the nodes' parts are repeated at each port.
template <class W>
Value<W> concat(const std::vector<Value<W>>& parts) {
  std::vector<Operation*> operations;
  operations.reserve(parts.size());
  for (const Value<W> part : parts) operations.push_back(part.operation());
  return Value<W>(detail::concatenate(operations));
}
template <class A, detail::Meet<A> B>
auto concat(Value<A> a, Value<B> b) {
  return Value<detail::Meeting<A, B>>(detail::concatenate({a.operation(), b.operation()}));
}
template <class W>
Value<W> slice(Value<W> x, size_t first, size_t count) {
  return Value<W>(detail::slice(x.operation(), first, count));
}
/// The sum of each of `groups` equal runs of columns.
template <class W>
Value<W> sum_columns(Value<W> x, size_t groups = 1) {
  return Value<W>(detail::sum_groups(x.operation(), groups));
}
/// In training, zeroes each number with that probability and scales up the rest.
template <class W>
Value<W> dropout(Value<W> x, float probability) {
  return Value<W>(detail::dropout(x.operation(), probability));
}

// From a node's ports to the node. None depends on the ports' order, and each gives 0 where there are none.

NodeValue sum(PortValue x);
NodeValue mean(PortValue x);
NodeValue max(PortValue x);
NodeValue min(PortValue x);
/// Over a node's ports, column by column.
PortValue softmax(PortValue x);
/// The first `ports` ports' rows side by side, padded with 0. This one does depend on their order.
NodeValue by_port(PortValue x, size_t ports);
/// State that stays on the ports from layer to layer. Other wide port values are never held whole.
PortValue kept(PortValue x);

}  // namespace lockstep
