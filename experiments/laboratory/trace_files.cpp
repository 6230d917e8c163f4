#include "experiments/laboratory/trace_files.hpp"

#include <tuple>

#include "experiments/laboratory/answer_file.hpp"
#include "partitions/io/cells.hpp"
#include "partitions/io/output_file.hpp"
#include "partitions/support/text.hpp"

namespace lockstep {
namespace {

/// Collective: "sender,receiver" for each of this rank's items.
template <class Items>
std::vector<std::string> named_ends(const Communicator& comm, const NodeNames& names, const Items& items) {
  Array<GlobalId> ids;
  for (const auto& item : items) append(ids, std::array{item.sender, item.receiver});
  const Texts texts = names.of(comm, ids);
  std::vector<std::string> pairs(items.size());
  for (size_t i = 0; i < pairs.size(); ++i) {
    append_cell(pairs[i], as_text(texts[2 * i]), ',');
    pairs[i].push_back(',');
    append_cell(pairs[i], as_text(texts[2 * i + 1]), ',');
  }
  return pairs;
}

std::string rounds_table(const Observations& observed) {
  std::string text = "round,active_nodes,messages,bits,max_message_bits,lost\n";
  for (const RoundTally& tally : observed.rounds) {
    text += fmt::format("{},{},{},{},{},{}\n", tally.round, tally.active_nodes, tally.messages, tally.bits,
                        tally.max_message_bits, tally.lost);
  }
  return text;
}

struct BusyEdge {
  GlobalId sender;
  GlobalId receiver;
  Load load;
};

void keep_busiest(std::vector<BusyEdge>& edges, size_t count) {
  const auto kept = edges.begin() + static_cast<std::ptrdiff_t>(std::min(count, edges.size()));
  std::ranges::partial_sort(edges, kept, {}, [](const BusyEdge& edge) {
    return std::tuple(-edge.load.bits, -edge.load.messages, edge.sender, edge.receiver);
  });
  edges.erase(kept, edges.end());
}

std::string busiest_edges_table(const Share& share, const NodeNames& names, const Observations& observed) {
  constexpr size_t shown = 1000;
  std::vector<BusyEdge> edges;
  for (size_t node = 0; node < share.owned; ++node) {
    for (size_t port = share.ports.offsets[node]; port < share.ports.offsets[node + 1]; ++port) {
      if (observed.loads[port].messages > 0)
        edges.push_back({share.ids[node], share.ids[share.ports.neighbours[port]], observed.loads[port]});
    }
    if (edges.size() > 64 * shown) keep_busiest(edges, shown);
  }
  keep_busiest(edges, shown);
  edges = share.comm.gather(edges);
  keep_busiest(edges, shown);
  const std::vector<std::string> ends = named_ends(share.comm, names, edges);
  std::string text = "sender,receiver,messages,bits\n";
  for (size_t i = 0; i < edges.size(); ++i)
    text += fmt::format("{},{},{}\n", ends[i], edges[i].load.messages, edges[i].load.bits);
  return text;
}

std::string messages_table(const Communicator& comm, const NodeNames& names, const Observations& observed) {
  using Place = std::array<int64_t, 4>;
  const std::vector<std::string> ends = named_ends(comm, names, observed.messages);
  std::vector<Place> places;
  std::string rows;
  for (size_t i = 0; i < ends.size(); ++i) {
    const LoggedMessage& message = observed.messages[i];
    places.push_back(
        {message.round, message.sender, message.receiver, static_cast<int64_t>(message.at_sender)});
    rows += fmt::format("{},{},{},{:d},", message.round, ends[i], message.bits, message.lost);
    append_cell(rows, message.fields, ',');
    rows.push_back('\0');
  }
  places = comm.gather(places);
  const std::vector<std::string> all_rows = split(comm.gather(rows), '\0');
  std::vector<std::pair<Place, std::string_view>> sorted;
  sorted.reserve(places.size());
  for (size_t i = 0; i < places.size(); ++i) sorted.emplace_back(places[i], all_rows[i]);
  std::ranges::sort(sorted);
  std::string text = "round,sender,receiver,bits,lost,fields\n";
  for (const auto& [place, row] : sorted) text.append(row).push_back('\n');
  return text;
}

std::array<std::string, 4> get_trace_files(const std::string& directory) {
  return {directory + "/rounds.csv", directory + "/finishing-rounds.csv", directory + "/busiest-edges.csv",
          directory + "/messages.csv"};
}

}  // namespace

std::vector<std::string> list_trace_paths(const std::string& directory, const Settings& /*settings*/) {
  std::vector paths{directory + "/"};
  append(paths, get_trace_files(directory));
  return paths;
}

void write_trace(const Share& share, const NodeNames& names, const Observations& observed,
                 const std::string& folder) {
  const Communicator& comm = share.comm;
  const auto [rounds_path, finishing_rounds_path, busiest_edges_path, messages_path] =
      get_trace_files(folder);
  write_file(comm, rounds_path, rounds_table(observed));
  write_answer(share, names, observed.finishing_rounds, finishing_rounds_path);
  write_file(comm, busiest_edges_path, busiest_edges_table(share, names, observed));
  write_file(comm, messages_path, messages_table(comm, names, observed));
}

}  // namespace lockstep
