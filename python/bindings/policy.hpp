#pragma once

#include <initializer_list>
#include <mutex>

#include <gridwright/study/own/extensions.hpp>

#include "call.hpp"

// What the policies that are written in Python share.
namespace gridwright::python {

/// An instance of a user's class, for one run, which is made and destroyed on that run's thread without the GIL.
class Instance {
 public:
  Instance(py::handle entry, const OwnParameters& parameters);
  Instance(const Instance&) = delete;
  Instance& operator=(const Instance&) = delete;
  ~Instance();

  // These need the GIL.

  [[nodiscard]] py::handle object() const { return object_; }

  /// Keeps an object for as long as this lives.
  py::handle keep(py::object object);

  /// Null if the class has not overridden it.
  py::handle method(const char* name);

  /// A record type of `gridwright.policies`.
  py::handle type(const char* name);

  /// What a method returned, as a number. Throws InputError.
  [[nodiscard]] double number(py::handle value, const char* method) const;
  [[nodiscard]] std::uint32_t index(py::handle value, const char* method) const;
  [[noreturn]] void refuse(py::handle value, const char* method, const char* expected) const;

 private:
  std::unique_lock<std::recursive_mutex> turn_;
  py::handle entry_;
  py::handle object_;
  std::vector<py::object> kept_;
};

/// An instance of a NamedTuple, made without running Python code.
py::object record(py::handle type, std::initializer_list<py::object> fields);

/// The parts of a `registry.Entry` that do not depend on its kind. The entry must outlive the call.
OwnPolicy<int> described(py::handle entry);
bool is_of_kind(py::handle entry, std::string_view kind);

template <class Policy, class Adaptor>
OwnPolicy<Policy> own_policy(py::handle entry) {
  OwnPolicy<int> common = described(entry);
  const auto make = [entry](const OwnParameters& parameters) { return std::make_unique<Adaptor>(entry, parameters); };
  return {std::move(common.name), make, std::move(common.parameters), std::move(common.edition)};
}

/// What Python holds of an object that it is shown during a callback. Using it later raises an exception.
template <class Object>
class Lent {
 public:
  Object* operator->() const { return &**this; }
  Object& operator*() const {
    if (object_ == nullptr) throw std::runtime_error("this view is valid only during the call that it was passed to");
    return *object_;
  }

  /// Calls `step()` with the object on loan.
  template <class Step>
  py::object during(Object& object, Step step) {
    const std::unique_ptr<Object*, Recall> loan(&(object_ = &object));
    return step();
  }

 private:
  struct Recall {
    void operator()(Object** lent) const { *lent = nullptr; }
  };

  Object* object_ = nullptr;
};

/// A view that Python owns, so that it stays safe to touch after the run.
template <class View>
struct Loan {
  void open(Instance& instance) {
    handle = instance.keep(py::cast(View()));
    view = handle.cast<View*>();
  }

  py::handle handle;
  View* view = nullptr;
};

}  // namespace gridwright::python
