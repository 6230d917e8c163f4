#include "experiments/laboratory/replay.hpp"

#include <fmt/format.h>

#include "experiments/cli/records.hpp"

namespace lockstep {
namespace {

constexpr int64_t most_nodes = 200;
constexpr int64_t most_edges = 1000;
constexpr int64_t most_agents = 1000;
constexpr int64_t most_rounds = 100;

/// Collective: all ranks' items, sorted, so that the layout does not show.
Json pooled(const Communicator& comm, const Json& items) {
  std::string text;
  for (const Json& item : items) text += json_text(item) + ",";
  text = comm.gather_everywhere(text);
  Json all = parse_json("[" + text.substr(0, text.size() - 1) + "]", "the replay");
  std::sort(all.begin(), all.end());
  return all;
}

/// Collective: the value of each of the share's nodes, by id.
template <class ValueOf>
Json by_node(const Share& share, const ValueOf& value_of) {
  Json pairs = Json::array();
  for (size_t node = 0; node < share.owned; ++node)
    pairs.push_back({int64_t{share.ids[node]}, value_of(node)});
  Json values = Json::array();
  for (Json& pair : pooled(share.comm, pairs)) values.push_back(std::move(pair[1]));
  return values;
}

std::string shortened(const std::string& text) {
  constexpr size_t longest = 80;
  return text.size() <= longest ? text : text.substr(0, longest) + "...";
}

/// Collective.
Json drawing_of(const Share& share, const NodeNames& names, const std::optional<IdShuffle>& shuffle) {
  Array<GlobalId> ids;
  for (const GlobalId id : share.owned_ids()) ids.push_back(shuffle ? shuffle->given(id) : id);
  const Texts texts = names.of(share.comm, ids);
  Json edges = Json::array();
  for (size_t node = 0; node < share.owned; ++node) {
    for (size_t port = share.ports.offsets[node]; port < share.ports.offsets[node + 1]; ++port) {
      const int64_t from = share.ids[node];
      const int64_t to = share.ids[share.ports.neighbours[port]];
      if (share.facts.directed ? share.ports.direction(port) == Direction::out : from < to)
        edges.push_back({from, to});
    }
  }
  return {{"nodes", by_node(share, [&](size_t node) { return as_text(texts[node]); })},
          {"ranks", by_node(share, [&](size_t /*node*/) { return share.comm.rank(); })},
          {"directed", share.facts.directed},
          {"edges", pooled(share.comm, edges)}};
}

/// A number, a node's name, or null for a value that is missing.
template <class Field>
Json shown(Field field, const Json& names) {
  if constexpr (std::is_same_v<Field, GlobalId>) {
    return field >= 0 && field < std::ssize(names) ? names[field] : Json();
  } else {
    return field == static_cast<Field>(unreachable) ? Json() : Json(field);
  }
}

template <class Item>
Json encode_state(std::span<const Item> items, const Json& names) {
  if constexpr (std::is_same_v<Item, PortOutput>) {
    return std::ranges::count_if(items, [](const PortOutput& port) { return port.value != 0; });
  } else if constexpr (std::is_class_v<Item>) {
    std::vector<std::string> texts;
    for (const Item& item : items) {
      std::vector<std::string> fields;
      for_each_field(item, [&](auto field) {
        const Json value = shown(field, names);
        fields.push_back(value.is_string() ? value.get<std::string>()
                         : value.is_null() ? "-"
                                           : json_text(value));
      });
      texts.push_back(joined(fields, " "));
    }
    return shortened(joined(texts, "; "));
  } else {
    return shown(items.front(), names);
  }
}

/// Collective.
Json frame_of(const Share& share, const Answer& answer, const Json& names) {
  const auto state_at = [&](size_t node) {
    return std::visit([&](const auto& outputs) { return encode_state(items_of(outputs, node), names); },
                      answer);
  };
  Json frame{{"states", by_node(share, state_at)}, {"messages", Json::array()}};
  if (const auto* const ports = std::get_if<Lists<PortOutput>>(&answer)) {
    Json chosen = Json::array();
    for (size_t node = 0; node < share.owned; ++node) {
      for (const PortOutput& port : (*ports)[node]) {
        if (port.value != 0) chosen.push_back({int64_t{share.ids[node]}, int64_t{port.neighbour}});
      }
    }
    frame["chosen"] = pooled(share.comm, chosen);
  }
  return frame;
}

}  // namespace

Option replay_option() {
  return {
      "replay", "",
      fmt::format("add the first {} rounds in full, for `report`; up to {} nodes", most_rounds, most_nodes)};
}

void require_replayable(const Settings& settings, const GraphFacts& graph, bool has_rounds, int64_t agents) {
  if (!settings.flag("replay")) return;
  if (!has_rounds) throw InputError("--replay needs a program that runs in rounds, or walks of one --length");
  if (graph.nodes > most_nodes || graph.links > most_edges) {
    throw InputError("--replay takes at most {} nodes and {} edges, and the graph has {} and {}", most_nodes,
                     most_edges, graph.nodes, graph.links);
  }
  if (agents > most_agents) throw InputError("--replay takes at most {} walks, not {}", most_agents, agents);
}

Json replay_of_rounds(const Algorithm& algorithm, const Wiring& wiring, const Question& question,
                      const NodeNames& names, const std::optional<IdShuffle>& shuffle) {
  const Share& share = question.share;
  // A run depends on its seed alone, so one that is cut off after a round shows the outputs of that round.
  const auto run_until = [&](int64_t round, bool traced) {
    RunOptions options = question.options;
    options.max_rounds = std::min(options.max_rounds, round);
    options.trace = traced;
    options.traced_node = traced ? every_node : no_node;
    return algorithm.run(wiring, {share, question.parameters, options});
  };
  const Outcome whole = run_until(most_rounds, true);
  const int64_t last = whole.observed.rounds.empty() ? 0 : whole.observed.rounds.back().round;
  Json replay = drawing_of(share, names, shuffle);
  Json frames;
  for (int64_t round = 0; round <= std::min({last, most_rounds, question.options.max_rounds}); ++round)
    frames.push_back(frame_of(share, run_until(round, false).answer, replay["nodes"]));
  Json messages = Json::array();
  for (const LoggedMessage& sent : whole.observed.messages) {
    if (sent.round < std::ssize(frames))
      messages.push_back({sent.round, int64_t{sent.sender}, int64_t{sent.receiver}, sent.bits, sent.lost,
                          shortened(sent.fields)});
  }
  for (const Json& message : pooled(share.comm, messages))
    frames[message[0].get<size_t>()]["messages"].emplace_back(message.begin() + 1, message.end());
  replay.update({{"complete", whole.finished}, {"frames", std::move(frames)}});
  return replay;
}

Json replay_of_walks(const Share& share, const NodeNames& names, const Table<int64_t>& paths) {
  const size_t shown_steps = std::min<size_t>(paths.width, most_rounds + 1);
  Array<int64_t> places;
  for (size_t first = 0; first < paths.values.size(); first += paths.width)
    append(places, std::span(paths.values).subspan(first, shown_steps));
  places = share.comm.gather_everywhere(places);
  std::vector<int64_t> visits(share.facts.nodes, 0);
  Json frames;
  for (size_t step = 0; step < shown_steps; ++step) {
    Json agents = Json::array();
    for (size_t place = step; place < places.size(); place += shown_steps) {
      agents.push_back(places[place]);
      if (places[place] >= 0) ++visits[places[place]];
    }
    frames.push_back({{"states", visits}, {"agents", agents}});
  }
  Json replay = drawing_of(share, names, std::nullopt);
  replay.update({{"complete", shown_steps == paths.width}, {"frames", std::move(frames)}});
  return replay;
}

}  // namespace lockstep
