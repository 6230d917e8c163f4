#pragma once

#include <cstring>

#include "runtime/rounds/program.hpp"

namespace lockstep {

/// Returns the bytes of `message`: its items if it is a list, else its object representation.
template <class Message>
std::span<const char> serialize_message(const Message& message) {
  if constexpr (is_list<Message>) {
    return {reinterpret_cast<const char*>(message.data()), message.size_bytes()};
  } else {
    return {reinterpret_cast<const char*>(&message), sizeof message};
  }
}

/// The inverse of `serialize_message`. A list points into `content`.
template <class Message>
Message deserialize_message(std::span<const char> content) {
  static_assert(std::is_trivially_copyable_v<Message>,
                "a message is plain data, or a std::span<const T> of it");
  if constexpr (is_list<Message>) {
    return {reinterpret_cast<typename Message::pointer>(content.data()),
            content.size() / sizeof(typename Message::value_type)};
  } else {
    Message message;
    std::memcpy(static_cast<void*>(&message), content.data(), sizeof message);
    return message;
  }
}

/// A type-erased `Message`, for the parts of the engine that are compiled once for all programs.
struct MessageType {
  size_t size;
  bool is_list;
  std::span<const char> (*serialize)(const void* message);
  void (*deserialize)(std::span<const char> content, void* message);
  void (*measure)(Meter& meter, const void* message);
};

template <class Program, class Message = typename Program::Message>
constexpr MessageType message_type{
    .size = sizeof(Message),
    .is_list = is_list<Message>,
    .serialize = [](const void* message) { return serialize_message(*static_cast<const Message*>(message)); },
    .deserialize = [](std::span<const char> content,
                      void* message) { ::new (message) Message(deserialize_message<Message>(content)); },
    .measure = [](Meter& meter,
                  const void* message) { Program::measure(meter, *static_cast<const Message*>(message)); }};

}  // namespace lockstep
