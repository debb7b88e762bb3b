#pragma once

#include <string>

#include <gridwright/core/error.hpp>

namespace gridwright {

/// The message of the InputError that `action` throws, or "no error".
template <class Action>
std::string error_of(Action action) {
  try {
    action();
  } catch (const InputError& fault) {
    return fault.what();
  }
  return "no error";
}

}  // namespace gridwright
