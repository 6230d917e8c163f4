#pragma once
// A colouring with O(Delta^2) colours, without coins (Linial 1992). CONGEST; O(log* n) rounds; messages of
// log n bits. The ids are the first colours. A colour's digits to a prime base q are a polynomial of degree
// d, and two of these agree in at most d places. So if q > d Delta, a node has a place x where its own
// differs from those of all its neighbours, and x with the value there is one of q^2 new colours.

#include <cmath>

#include "models/problems/colourings.hpp"

namespace lockstep {

struct Linial {
  static constexpr Declaration declaration{.name = "linial",
                                           .summary = "O(Delta^2) colours in log* n rounds, without coins",
                                           .knows = {.id = true, .node_count = true, .max_degree = true},
                                           .undirected_only = true};
  using Problem = DeltaSquaredColouring;
  using Message = int64_t;  // the sender's colour
  struct State {
    int64_t colour = unreachable;
    int64_t base = 0;  // of the next step
  };

  static void measure(Meter& meter, Message colour) { meter.id(colour); }
  static int64_t output(const State& state) { return state.colour; }

  void round(auto& self) const {
    auto& [colour, base] = self.state;
    colour = self.round() == 0 ? self.id() : recolour(colour, self.messages(), base);
    const int64_t colours = self.round() == 0 ? self.node_count() : base * base;
    const int64_t max_degree = std::max<int64_t>(self.max_degree(), 1);
    const auto saves_colours = [colours](int64_t q) { return q <= (colours - 1) / q; };
    if (!saves_colours(max_degree)) return self.halt();  // any base is greater
    base = least_base(colours, max_degree);
    if (!saves_colours(base)) return self.halt();
    self.broadcast(colour);
  }

 private:
  static int64_t recolour(int64_t colour, std::span<const int64_t> others, int64_t base) {
    for (int64_t x = 0;; ++x) {
      const int64_t value = evaluate(colour, x, base);
      const auto agrees = [&](int64_t other) { return evaluate(other, x, base) == value; };
      if (x == base - 1 || std::ranges::none_of(others, agrees)) return x * base + value;
    }
  }

  static int64_t evaluate(int64_t polynomial, int64_t x, int64_t base) {
    if (x == 0) return polynomial % base;
    int64_t value = 0;
    for (int64_t power = 1; polynomial > 0; polynomial /= base, power = power * x % base)
      value += polynomial % base * power;
    return value % base;
  }

  /// The least prime q that has room for all colours in polynomials of a degree below q / Delta.
  static int64_t least_base(int64_t colours, int64_t max_degree) {
    int64_t degree = 1;
    while (!has_room(max_degree * (degree + 1), degree, colours)) ++degree;
    const double root = std::pow(static_cast<double>(colours), 1 / static_cast<double>(degree + 1));
    int64_t base = std::max(max_degree * degree + 1, static_cast<int64_t>(root) - 1);
    while (!has_room(base, degree, colours)) ++base;
    while (!is_prime(base)) ++base;
    return base;
  }

  static bool has_room(int64_t base, int64_t degree, int64_t colours) {
    __int128_t polynomials = base;
    for (; degree > 0 && polynomials < colours; --degree) polynomials *= base;
    return polynomials >= colours;
  }

  static bool is_prime(int64_t number) {
    for (int64_t divisor = 2; divisor * divisor <= number; ++divisor) {
      if (number % divisor == 0) return false;
    }
    return true;
  }
};

}  // namespace lockstep
