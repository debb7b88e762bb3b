#pragma once

#include <cstring>
#include <stdexcept>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

// Messages between processes of one build on one kind of machine.
namespace gridwright {

using Bytes = std::string;

template <class T>
concept Plain = std::is_trivially_copyable_v<T> && !std::is_pointer_v<T>;

template <Plain T>
void pack_into(Bytes& bytes, const T& value) {
  bytes.append(reinterpret_cast<const char*>(&value), sizeof value);
}

/// A vector of plain values, or a string.
template <class Sequence>
  requires(!Plain<Sequence> && Plain<typename Sequence::value_type>)
void pack_into(Bytes& bytes, const Sequence& values) {
  pack_into(bytes, values.size());
  if (!values.empty()) bytes.append(reinterpret_cast<const char*>(values.data()), values.size() * sizeof values[0]);
}

template <class... Values>
Bytes pack(const Values&... values) {
  Bytes bytes;
  (pack_into(bytes, values), ...);
  return bytes;
}

/// Reads values in the order packed. The bytes must outlive it.
class Unpacker {
 public:
  explicit Unpacker(std::string_view bytes) : rest_(bytes) {}

  template <class T>
  T take() {
    T value{};
    if constexpr (Plain<T>) {
      copy(&value, sizeof value);
    } else {
      value.resize(take<std::size_t>());
      copy(value.data(), value.size() * sizeof value[0]);
    }
    return value;
  }

  template <class... Values>
  void into(Values&... values) {
    ((values = take<Values>()), ...);
  }

  [[nodiscard]] std::string_view rest() const { return rest_; }

 private:
  void copy(void* to, std::size_t size) {
    if (size > rest_.size()) throw std::length_error("a message between workers was cut short");
    if (size > 0) std::memcpy(to, rest_.data(), size);
    rest_.remove_prefix(size);
  }

  std::string_view rest_;
};

}  // namespace gridwright
