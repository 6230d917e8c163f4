#include "runtime/events/calendar.hpp"

#include <algorithm>

#include "partitions/support/errors.hpp"

namespace lockstep {

void EventList::add(Event event, std::span<const char> content) {
  if (words.size() + events.size() + content.size() > ~uint32_t{0})
    throw RunError("too many messages are due at one time on one rank");
  event.offset = static_cast<uint32_t>(words.size());
  event.bytes = static_cast<uint32_t>(content.size());
  events.push_back(event);
  words.resize(words.size() + (content.size() + sizeof(uint64_t) - 1) / sizeof(uint64_t));
  std::ranges::copy(content, reinterpret_cast<char*>(words.data() + event.offset));
}

void Calendar::add(const Event& event, std::span<const char> content) {
  const int64_t window = window_of(event.time);
  Shortcut& shortcut = shortcuts_[static_cast<size_t>(window) % shortcuts_.size()];
  if (shortcut.window != window) {
    const auto [place, is_new] = windows_.try_emplace(window);
    if (is_new) place->second = std::exchange(spare_, {});
    shortcut = {window, &place->second};
  }
  shortcut.list->add(event, content);
}

const EventList& Calendar::take(int64_t window) {
  taken_.clear();
  if (window != first_window()) return taken_;
  spare_ = std::exchange(taken_, std::move(windows_.begin()->second));
  windows_.erase(windows_.begin());
  order_taken();
  return taken_;
}

/// A counting sort over the nodes that occur. Most have one event, so this beats sorting all by comparison.
void Calendar::order_taken() {
  nodes_.resize(taken_.events.size() + 1);
  size_t count = 0;
  for (const Event& event : taken_.events) {
    nodes_[count] = event.node;
    count += places_[event.node]++ == 0 ? 1 : 0;
  }
  nodes_.resize(count);
  if (16 * count > places_.size()) {  // so many are best met in the order in which they lie in memory
    nodes_.clear();
    for (LocalId node{}; node < places_.size(); ++node) {
      if (places_[node] > 0) nodes_.push_back(node);
    }
  }
  uint32_t first = 0;
  for (const LocalId node : nodes_) first += std::exchange(places_[node], first);
  ordered_.resize(taken_.events.size());
  for (const Event& event : taken_.events) ordered_[places_[event.node]++] = event;
  first = 0;
  for (const LocalId node : nodes_) {
    const uint32_t last = std::exchange(places_[node], 0);
    if (last - first > 1) {
      std::sort(ordered_.data() + first, ordered_.data() + last,
                [](const Event& a, const Event& b) { return a.order() < b.order(); });
    }
    first = last;
  }
  std::swap(taken_.events, ordered_);
}

}  // namespace lockstep
