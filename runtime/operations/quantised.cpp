// Messages rounded to a few bits a number, and the halo exchange that sends only those bits.
#include "runtime/operations/quantised.hpp"

#include "partitions/support/bit_string.hpp"
#include "runtime/kernels/row_levels.hpp"

namespace lockstep::ops {
namespace {

using kernels::RowLevels;

constexpr int float_bits = 32;
constexpr int range_bits = 32;

size_t row_bits(size_t width, int bits) { return range_bits + width * bits; }

/// Rounded forward; the gradient passes as if it were not.
class Quantised : public Operation {
 public:
  Quantised(Value x, int each) : Operation(x->domain, x->width, {x}), bits(each) { cheap = in_place = true; }

  void run(const Block& block) override { kernels::quantise(block.out, block.in[0], bits); }
  Value gradient(size_t /*input*/, Value own) override { return own; }

  const int bits;
};

/// Its input is the value before rounding, since a rounded row no longer tells its range.
class QuantisedGhosts : public Operation {
 public:
  QuantisedGhosts(Channel* along, Value x, int bits)
      : Operation(&along->ghosts, x->width, {x}, Mode::whole), bits_(bits) {
    channel = along;
  }

  void run(const Block& block) override {
    const HaloPlan& halo = channel->route->halo;
    std::vector<Array<uint32_t>> sent(halo.peers.size());
    std::vector<Array<uint32_t>> received(halo.peers.size());
    Transfers transfers;
    for (size_t i = 0; i < halo.peers.size(); ++i) {
      const HaloPlan::Peer& peer = halo.peers[i];
      received[i].resize((peer.ghosts * row_bits(width, bits_) + 31) / 32);
      transfers.receive(peer.rank, received[i].data(), received[i].size());
      sent[i] = packed(block.in[0], halo.exports_to(peer));
      transfers.send(peer.rank, sent[i].data(), sent[i].size());
    }
    transfers.wait();
    for (size_t i = 0; i < halo.peers.size(); ++i)
      unpack(received[i], {block.out.row(halo.peers[i].first_ghost), halo.peers[i].ghosts, width});
  }

 private:
  Array<uint32_t> packed(Tile x, std::span<const uint32_t> rows) const {
    Array<uint32_t> words;
    BitWriter writer(words);
    for (const uint32_t row : rows) {
      const std::span<const float> values(x.row(row), width);
      const uint32_t range = RowLevels::range_of(values);
      writer.put(range, range_bits);
      // Past 24 bits the top level rounds up as a float, and NaN has no level.
      const uint32_t top = (uint32_t{1} << bits_) - 1;
      for (const RowLevels levels(range, bits_); const float value : values)
        writer.put(std::min(top, static_cast<uint32_t>(std::max(0.0F, levels.level_of(value)))), bits_);
    }
    writer.finish();
    return words;
  }

  void unpack(std::span<const uint32_t> words, Tile out) const {
    BitReader reader(words);
    for (size_t row = 0; row < out.rows; ++row) {
      const RowLevels levels(reader.take(range_bits), bits_);
      std::generate_n(out.row(row), width,
                      [&] { return levels.value_at(static_cast<float>(reader.take(bits_))); });
    }
  }

  int bits_;
};

}  // namespace

Encoded encoded(Value message, int bits) {
  const auto whole = static_cast<int64_t>(message->width * float_bits);
  const auto rounded = static_cast<int64_t>(row_bits(message->width, bits));
  return rounded < whole ? Encoded{message->trace->add<Quantised>(message, bits), rounded}
                         : Encoded{message, whole};
}

Value ghosts_if_quantised(Channel* channel, Value x) {
  const auto* const rounded = dynamic_cast<Quantised*>(x);
  return rounded == nullptr ? nullptr : x->trace->add<QuantisedGhosts>(channel, x->inputs[0], rounded->bits);
}

}  // namespace lockstep::ops
