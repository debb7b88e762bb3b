#pragma once

#include <list>
#include <map>

#include <gridwright/engine/actors/actor.hpp>

namespace gridwright {

/// Messages in order of arrival. Taking the oldest, of all or of one sender, costs O(log n).
class Mailbox {
 public:
  void put(Message message) {
    const ActorId from = message.from;
    by_sender_.emplace(from, messages_.insert(messages_.end(), std::move(message)));
  }

  std::optional<Message> take(ActorId from) {
    if (messages_.empty()) return std::nullopt;
    if (from == ActorId::anyone) from = messages_.front().from;
    const auto oldest = by_sender_.lower_bound(from);
    if (oldest == by_sender_.end() || oldest->first != from) return std::nullopt;
    Message message = std::move(*oldest->second);
    messages_.erase(oldest->second);
    by_sender_.erase(oldest);
    return message;
  }

 private:
  std::list<Message> messages_;
  std::multimap<ActorId, std::list<Message>::iterator> by_sender_;
};

}  // namespace gridwright
