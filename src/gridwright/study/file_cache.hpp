#pragma once

#include <any>
#include <map>
#include <mutex>
#include <string>
#include <typeindex>
#include <utility>

namespace gridwright {

/// What has been read from files other than logs, so that the variants of a scenario read each once.
class FileCache {
 public:
  /// What `read` returned when it was first called for this path and type. Any thread may ask.
  template <class Read>
  const auto& get(const std::string& path, Read read) {
    using Content = decltype(read());
    const std::scoped_lock lock(mutex_);
    std::any& content = contents_[{typeid(Content), path}];
    if (!content.has_value()) content = read();
    return std::any_cast<const Content&>(content);
  }

 private:
  std::mutex mutex_;
  std::map<std::pair<std::type_index, std::string>, std::any> contents_;
};

}  // namespace gridwright
