#include "runtime/reactions/event_history.hpp"

#include "partitions/support/threads.hpp"

namespace lockstep {
namespace {

/// Adds `rows` rows, and returns them.
Tile grow(Array<float>& values, size_t rows, size_t width) {
  values.resize(values.size() + rows * width);
  return {values.data() + values.size() - rows * width, rows, width};
}

void add_to(float* sum, const float* term, size_t count) {
  std::transform(term, term + count, sum, sum, std::plus<>());
}

bool is_zero(const float* row, size_t count) {
  return std::all_of(row, row + count, [](float value) { return value == 0; });
}

}  // namespace

void EventHistory::begin(Tile first, bool records) {
  first_ = first;
  records_ = records;
  states_.clear();
  messages_.clear();
  node_of_.clear();
  halted_.clear();
  events_.clear();
  inputs_.clear();
  batches_.clear();
  exchanges_.clear();
  for (uint32_t node = 0; node < first.rows; ++node) {
    add_seat(node);
    append(messages_, std::span(first.row(node), first.width).last(handler_.message_width()));
  }
}

uint32_t EventHistory::message_count() const {
  return static_cast<uint32_t>(messages_.size() / handler_.message_width());
}

uint32_t EventHistory::add_seat(uint32_t node) {
  std::copy_n(first_.row(node), handler_.state_width(), grow(states_, 1, handler_.state_width()).data);
  node_of_.push_back(node);
  halted_.push_back(0);
  return static_cast<uint32_t>(node_of_.size() - 1);
}

uint32_t EventHistory::handle(Pass& pass, std::span<const Event> events) {
  const uint32_t first_answer = message_count();
  const size_t most = 16 * kernels::product_rows() * thread_count();  // a batch stays in the cache
  for (size_t begin = 0; begin < events.size(); begin += most)
    handle_batch(pass, events.subspan(begin, std::min(most, events.size() - begin)));
  return first_answer;
}

void EventHistory::handle_batch(Pass& pass, std::span<const Event> events) {
  if (records_) {
    batches_.push_back({events_.size(), events.size(), message_count()});
    append(events_, events);
  } else {
    inputs_.clear();
  }
  const Tile answers = grow(messages_, events.size(), handler_.message_width());
  const Tile state = states();
  const Tile message = messages();
  const Tile in = grow(inputs_, events.size(), handler_.width());
  for (size_t i = 0; i < events.size(); ++i) {
    std::copy_n(state.row(events[i].seat), state.width, in.row(i));
    std::copy_n(message.row(events[i].message), message.width, in.row(i) + state.width);
  }
  scratch_.clear();
  const Tile out = grow(scratch_, events.size(), in.width + 1);
  handler_.forward(pass, in, out);
  for (size_t i = 0; i < events.size(); ++i) {
    std::copy_n(out.row(i), state.width, state.row(events[i].seat));
    std::copy_n(out.row(i) + state.width, message.width, answers.row(i));
    if (handler_.halts()) halted_[events[i].seat] = out.row(i)[in.width] > 0 ? 0 : 1;
  }
}

uint32_t EventHistory::exchange(Shuffle shuffle, Array<uint32_t> messages) {
  const uint32_t first_arrival = message_count();
  const Tile all = this->messages();
  append(messages_,
         shuffle.send_joined<float>([&](size_t i) { return std::span(all.row(messages[i]), all.width); }));
  if (records_)
    exchanges_.push_back({batches_.size(), std::move(shuffle), std::move(messages), first_arrival});
  return first_arrival;
}

void EventHistory::write_states(Tile out) { std::copy_n(states_.data(), out.size(), out.data); }

void EventHistory::backward(Pass& pass, Tile state_gradient, Tile first_gradient) {
  const Tile state = states();
  const Tile message = messages();
  std::fill(std::copy_n(state_gradient.data, state_gradient.size(), state.data), state.row(state.rows), 0.0F);
  std::ranges::fill(messages_, 0.0F);
  const auto undo_batches_after = [&](size_t kept) {
    for (; batches_.size() > kept; batches_.pop_back()) undo(pass, batches_.back());
  };
  for (; !exchanges_.empty(); exchanges_.pop_back()) {
    undo_batches_after(exchanges_.back().batches_before);
    undo(exchanges_.back());
  }
  undo_batches_after(0);

  std::fill_n(first_gradient.data, first_gradient.size(), 0.0F);
  for (size_t seat = 0; seat < state.rows; ++seat)
    add_to(first_gradient.row(node_of_[seat]), state.row(seat), state.width);
  for (size_t node = 0; node < first_gradient.rows; ++node)
    std::copy_n(message.row(node), message.width, first_gradient.row(node) + state.width);
}

void EventHistory::undo(const Exchange& exchange) {
  const Tile message = messages();
  const Array<float> returned = exchange.shuffle.reply_rows<float>(
      message.width, [&](size_t arrival) { return message.row(exchange.first_arrival + arrival); });
  for (size_t i = 0; i < exchange.sent.size(); ++i)
    add_to(message.row(exchange.sent[i]), &returned[i * message.width], message.width);
}

void EventHistory::undo(Pass& pass, const Batch& batch) {
  const Tile state = states();
  const Tile message = messages();
  const size_t width = handler_.width();
  scratch_.resize(2 * batch.events * width);
  Event* const events = &events_[batch.first_event];
  Tile in{&inputs_[batch.first_event * width], 0, width};
  const Tile out_gradient{scratch_.data(), batch.events, width};
  const Tile in_gradient{out_gradient.row(batch.events), batch.events, width};
  // Most events of a run's last waves reach no output. The others move to the front.
  for (size_t i = 0; i < batch.events; ++i) {
    const float* const of_state = state.row(events[i].seat);
    const float* const of_answer = message.row(batch.first_answer + i);
    if (is_zero(of_answer, message.width) && is_zero(of_state, state.width)) continue;
    std::copy_n(of_answer, message.width, std::copy_n(of_state, state.width, out_gradient.row(in.rows)));
    if (in.rows < i) std::copy_n(in.row(i), width, in.row(in.rows));
    events[in.rows++] = events[i];
  }
  if (in.rows == 0) return;
  handler_.backward(pass, in, out_gradient, in_gradient);
  for (size_t i = 0; i < in.rows; ++i) {
    std::copy_n(in_gradient.row(i), state.width, state.row(events[i].seat));
    add_to(message.row(events[i].message), in_gradient.row(i) + state.width, message.width);
  }
}

double EventHistory::bytes_after(double events) const {
  const auto held = static_cast<double>(states_.size() + messages_.size() + inputs_.size());
  return sizeof(float) * (held + events * static_cast<double>(handler_.width() * (records_ ? 2 : 1)));
}

}  // namespace lockstep
