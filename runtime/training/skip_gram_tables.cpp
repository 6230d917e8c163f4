#include "runtime/training/skip_gram_tables.hpp"

#include "partitions/mpi/job_memory.hpp"
#include "partitions/support/errors.hpp"
#include "partitions/support/threads.hpp"
#include "runtime/kernels/skip_gram.hpp"

namespace lockstep {
namespace {

/// Enough for many cores, yet each a fair sample of the nodes to draw negatives from.
size_t block_count(int64_t nodes) {
  constexpr size_t least_rows = 256;
  constexpr size_t most_blocks = 32;
  return std::clamp<size_t>(std::bit_floor(static_cast<size_t>(nodes) / least_rows), 1, most_blocks);
}

Array<uint32_t> noise_table(std::span<const int64_t> degrees) {
  constexpr size_t entries_per_row = 8;
  std::vector<double> ends(degrees.size());
  std::transform_inclusive_scan(degrees.begin(), degrees.end(), ends.begin(), std::plus(),
                                [](int64_t degree) { return std::pow(static_cast<double>(degree), 0.75); });
  Array<uint32_t> table(entries_per_row * degrees.size());
  uint32_t row = 0;
  for (size_t entry = 0; entry < table.size(); ++entry) {
    const double point = (static_cast<double>(entry) + 0.5) / static_cast<double>(table.size()) * ends.back();
    while (ends[row] < point) ++row;
    table[entry] = row;
  }
  return table;
}

/// Uniform in [0, bound), by the upper half of `bits`.
size_t below(size_t bound, uint64_t bits) { return (bits >> 32) * bound >> 32; }

}  // namespace

SkipGramTables::SkipGramTables(const Share& share, const SkipGramOptions& options)
    : comm_(share.comm),
      options_(options),
      nodes_(share.facts.nodes),
      blocks_(block_count(nodes_)),
      block_rows_((nodes_ + blocks_ - 1) / blocks_),
      places_(random_key(options.seed, "blocks"), nodes_),
      own_(Ranges::even(comm_, static_cast<int64_t>(blocks_))) {
  const size_t width = options.dimensions;
  constexpr double copies = 5;  // two tables, and the result on its way to the file
  require_job_memory(comm_, copies * static_cast<double>(nodes_) * static_cast<double>(width * sizeof(float)),
                     fmt::format("an embedding of {} dimensions", width));

  Array<int64_t> places;
  Array<int64_t> degrees;
  for (size_t node = 0; node < share.owned; ++node) {
    const uint64_t place = places_(share.ids[node]);
    places.push_back(static_cast<int64_t>(place % blocks_ * block_rows_ + place / blocks_));
    degrees.push_back(static_cast<int64_t>(share.ports.degree(node)));
  }
  degrees = Table<int64_t>::scattered(comm_, Ranges::of_counts(comm_, own_.count() * block_rows_), 1, places,
                                      degrees)
                .values;
  ++collectives_;

  const Array<int64_t> ids = own_ids();
  for (size_t slot = 0; slot < own_.count(); ++slot) {
    contexts_.push_back({Array<float>(block_rows_ * width, 0),
                         noise_table(std::span(degrees).subspan(slot * block_rows_, block_rows_))});
    float* const vectors = inputs_.emplace_back(block_rows_ * width).data();
    parallel_for(block_rows_, [&, key = random_key(options.seed, "vectors")](size_t row) {
      Coins coins(key, ids[slot * block_rows_ + row]);
      std::generate_n(vectors + row * width, width,
                      [&] { return static_cast<float>((coins.real() - 0.5) / static_cast<double>(width)); });
    });
  }
}

Array<int64_t> SkipGramTables::own_ids() const {
  Array<int64_t> ids;
  for (int64_t block = own_.begin(); block < own_.end(); ++block) {
    for (size_t row = 0; row < block_rows_; ++row) {
      const uint64_t place = row * blocks_ + block;
      ids.push_back(std::cmp_less(place, nodes_) ? static_cast<int64_t>(places_.inverse(place)) : -1);
    }
  }
  return ids;
}

/// Each position looks as far to both sides as a uniform draw up to the window says.
Lists<SkipGramTables::Pair> SkipGramTables::pairs_by_blocks(std::span<const int64_t> sequences, size_t length,
                                                            int64_t first) const {
  struct Position {
    uint32_t block;
    uint32_t row;
    uint32_t before;
    uint32_t after;
  };
  Array<Position> positions;
  const uint64_t key = random_key(options_.seed, "windows");
  const int shift = std::countr_zero(blocks_);
  for (size_t sequence = 0; sequence < sequences.size() / length; ++sequence) {
    const auto ids = sequences.subspan(sequence * length, length);
    const size_t end = std::ranges::find(ids, no_node) - ids.begin();
    const uint64_t coins = hash_of(key, first + sequence);
    for (size_t i = 0; i < end; ++i) {
      const uint64_t place = places_(ids[i]);
      const size_t reach = 1 + below(options_.window, mix(coins + i));
      positions.push_back({static_cast<uint32_t>(place & (blocks_ - 1)),
                           static_cast<uint32_t>(place >> shift), static_cast<uint32_t>(std::min(reach, i)),
                           static_cast<uint32_t>(std::min(reach, end - 1 - i))});
    }
  }
  return group_items<Pair>(blocks_ * blocks_, [&](auto emit) {
    for (const Position& centre : positions) {
      for (const Position& other : std::span(&centre - centre.before, centre.before + 1 + centre.after)) {
        if (&other != &centre) emit(other.block * blocks_ + centre.block, {other.row, centre.row});
      }
    }
  });
}

int64_t SkipGramTables::train(std::span<const int64_t> sequences, size_t length, int64_t first, float rate) {
  const size_t threads = thread_count();
  const size_t count = sequences.size() / length;
  std::vector<Lists<Pair>> parts(threads);
  on_threads(thread_count(), [&](int thread) {
    const size_t begin = count * thread / threads;
    const size_t end = count * (thread + 1) / threads;
    parts[thread] = pairs_by_blocks(sequences.subspan(begin * length, (end - begin) * length), length,
                                    first + static_cast<int64_t>(begin));
  });

  // Lists arrive by rank and then by thread, which is the order of the sequences.
  const size_t meetings = blocks_ * blocks_;
  Shuffle shuffle(comm_, threads * meetings,
                  [&](size_t list) { return own_.owner(list % meetings / blocks_); });
  const Array<size_t> meeting_of = shuffle.send([&](size_t list) { return list % meetings; });
  const Lists<Pair> pairs =
      shuffle.send_lists<Pair>([&](size_t list) { return parts[list / meetings][list % meetings]; });
  ++collectives_;
  parts.clear();
  const Lists<size_t> lists_of = group_items<size_t>(meetings, [&](auto emit) {
    for (size_t list = 0; list < meeting_of.size(); ++list) emit(meeting_of[list], list);
  });

  for (size_t turn = 0; turn < blocks_; ++turn, ++turns_) {
    parallel_chunks(own_.count(), 1, [&](size_t begin, size_t end, int /*thread*/) {
      for (size_t slot = begin; slot < end; ++slot) {
        const size_t block = own_.begin() + slot;
        uint64_t coin = hash_of(random_key(options_.seed, "negatives"), turns_, block);
        for (const size_t list : lists_of[block * blocks_ + (block + turn) % blocks_])
          train_on(pairs[list], slot, rate, coin);
      }
    });
    pass_contexts_on();
  }
  return comm_.sum<int64_t>(std::ssize(pairs.items));
}

void SkipGramTables::train_on(std::span<const Pair> pairs, size_t slot, float rate, uint64_t& coin) {
  const std::span<const uint32_t> noise = contexts_[slot].noise;
  const size_t negatives = options_.negatives;
  std::array<uint32_t, 2048> examples;
  while (!pairs.empty()) {
    const auto batch = pairs.first(std::min(pairs.size(), examples.size() / (2 + negatives)));
    uint32_t* next = examples.data();
    for (const Pair pair : batch) {
      *next++ = pair.input;
      *next++ = pair.context;
      next = std::generate_n(next, negatives, [&] { return noise[below(noise.size(), mix(++coin))]; });
    }
    kernels::skip_gram({inputs_[slot].data(), block_rows_, options_.dimensions},
                       {contexts_[slot].vectors.data(), block_rows_, options_.dimensions},
                       {examples.data(), next}, negatives, rate);
    pairs = pairs.subspan(batch.size());
  }
}

void SkipGramTables::pass_contexts_on() {
  collectives_ += blocks_ > 1 ? 1 : 0;
  if (contexts_.empty()) return;
  std::ranges::rotate(contexts_, contexts_.begin() + 1);
  if (own_.count() == blocks_) return;
  const Contexts leaving = std::move(contexts_.back());
  Contexts& arriving =
      contexts_.back() = {Array<float>(leaving.vectors.size()), Array<uint32_t>(leaving.noise.size())};
  const int from = own_.owner(own_.end() % blocks_);
  const int to = own_.owner((own_.begin() + blocks_ - 1) % blocks_);
  Transfers transfers;
  transfers.receive(from, arriving.vectors.data(), arriving.vectors.size());
  transfers.receive(from, arriving.noise.data(), arriving.noise.size());
  transfers.send(to, leaving.vectors.data(), leaving.vectors.size());
  transfers.send(to, leaving.noise.data(), leaving.noise.size());
  transfers.wait();
}

Table<float> SkipGramTables::vectors() const {
  const size_t width = options_.dimensions;
  const Array<int64_t> ids = own_ids();
  Array<int64_t> nodes;
  Array<float> values;
  values.reserve(ids.size() * width);
  for (size_t row = 0; row < ids.size(); ++row) {
    if (ids[row] < 0) continue;
    nodes.push_back(ids[row]);
    append(values, std::span(inputs_[row / block_rows_]).subspan(row % block_rows_ * width, width));
  }
  return Table<float>::scattered(comm_, Ranges::even(comm_, nodes_), width, nodes, values);
}

}  // namespace lockstep
