#include "runtime/operations/pair_product.hpp"

#include "partitions/support/threads.hpp"
#include "runtime/kernels/pair_product.hpp"

namespace lockstep::ops {
namespace {

enum class Transposed { neither, left, right };
constexpr size_t band_rows = 16;

class PairProduct : public Operation {
 public:
  PairProduct(Channel* groups, Value a, Value b, Transposed transposed)
      : Operation(a->domain, a->width, {a, b}, Mode::whole), groups_(groups), transposed_(transposed) {}

  void run(const Block& block) override {
    const Lists<uint32_t>& members = groups_->bind(block.pass.scene).sources;
    Array<Band> bands;
    for (size_t group = 0, first_pair = 0; group < members.size(); ++group) {
      const size_t size = members[group].size();
      for (size_t row = 0; row < size; row += band_rows) bands.push_back({first_pair, size, row});
      first_pair += size * size;
    }
    parallel_chunks(bands.size(), 1, [&](size_t begin, size_t end, int /*thread*/) {
      for (const Band& band : std::span(bands).subspan(begin, end - begin)) multiply(block, band);
    });
  }

  Value gradient(size_t input, Value own) override {
    return input == 0 ? trace->add<PairProduct>(groups_, own, inputs[1], Transposed::right)
                      : trace->add<PairProduct>(groups_, inputs[0], own, Transposed::left);
  }

 private:
  /// Rows of one group's matrix, which stay in the cache while the other factor passes by once.
  struct Band {
    size_t first_pair;  // of the matrix
    size_t size;
    size_t first_row;
  };

  void multiply(const Block& block, Band band) const {
    const auto matrix = [&](size_t input, Transposed when) {
      const float* const entries = block.in[input].row(band.first_pair);
      return transposed_ == when ? kernels::PairMatrix{entries, width, band.size * width}
                                 : kernels::PairMatrix{entries, band.size * width, width};
    };
    const size_t rows = std::min(band_rows, band.size - band.first_row);
    // The forward product must give equal pairs equal bits.
    const bool is_exact = transposed_ == Transposed::neither || trace->options.exact_sums;
    kernels::pair_product(
        {block.out.row(band.first_pair + band.first_row * band.size), rows * band.size, width}, band.size,
        matrix(0, Transposed::left).from(band.first_row, 0), matrix(1, Transposed::right),
        is_exact ? kernels::Summation::order_independent : kernels::Summation::fast);
  }

  Channel* groups_;
  Transposed transposed_;
};

}  // namespace

Value pair_product(Channel* groups, Value a, Value b) {
  return a->trace->add<PairProduct>(groups, a, b, Transposed::neither);
}

}  // namespace lockstep::ops
