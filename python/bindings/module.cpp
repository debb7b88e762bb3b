#include <cmath>
#include <system_error>

#include <gridwright/core/error.hpp>
#include <gridwright/core/version.hpp>

#include "bindings.hpp"

namespace gridwright::python {

py::str to_python(std::string_view text) {
  PyObject* decoded = PyUnicode_DecodeUTF8(text.data(), std::ssize(text), "surrogateescape");
  if (decoded == nullptr) throw py::error_already_set();
  return py::reinterpret_steal<py::str>(decoded);
}

std::string to_text(py::handle text) {
  PyObject* encoded = PyUnicode_AsEncodedString(text.ptr(), "utf-8", "surrogateescape");
  if (encoded == nullptr) throw py::error_already_set();
  return py::reinterpret_steal<py::bytes>(encoded);
}

py::object name_or_none(std::string_view name) { return name.empty() ? py::object(py::none()) : to_python(name); }

namespace {

/// A record's keys in Python. The rows of a table share theirs, so they are made once.
class RecordKeys {
 public:
  py::dict convert(const Datum& record) {
    if (&record.keys() != source_) learn(record.keys());
    py::dict converted;
    for (std::size_t i = 0; i < keys_.size(); ++i) converted[keys_[i]] = to_python(record.items()[i]);
    return converted;
  }

 private:
  void learn(const std::vector<std::string>& keys) {
    source_ = &keys;
    keys_.clear();
    for (const std::string_view key : keys) keys_.push_back(to_python(key));
  }

  const std::vector<std::string>* source_ = nullptr;
  std::vector<py::object> keys_;
};

}  // namespace

py::object to_python(const Datum& datum) {
  switch (datum.kind()) {
    case Datum::Kind::flag:
      return py::bool_(datum.number() != 0);
    case Datum::Kind::number: {
      const double number = datum.number();
      if (number != std::trunc(number) || std::abs(number) > 0x1p53) return py::float_(number);
      return py::int_(static_cast<std::int64_t>(number));
    }
    case Datum::Kind::text:
      return to_python(std::string_view(datum.text()));
    case Datum::Kind::list: {
      py::list items;
      RecordKeys keys;
      for (const Datum& item : datum.items())
        items.append(item.kind() == Datum::Kind::record ? py::object(keys.convert(item)) : to_python(item));
      return items;
    }
    case Datum::Kind::record:
      return RecordKeys().convert(datum);
    default:
      return py::none();
  }
}

namespace {

void translate(std::exception_ptr fault) {
  try {
    std::rethrow_exception(std::move(fault));
  } catch (const InputError& error) {
    PyErr_SetObject(py::module_::import("gridwright.errors").attr("InputError").ptr(),
                    to_python(std::string_view(error.what())).ptr());
  } catch (const std::system_error& error) {
    PyErr_SetObject(PyExc_OSError,
                    py::make_tuple(error.code().value(), to_python(std::string_view(error.what()))).ptr());
  }
}

/// Left to itself, pybind11 aborts the process under pickle's protocols 0 and 1.
void refuse_pickling(const py::object& type) {
  const auto refuse = [](const py::object& self) {
    throw py::type_error("cannot pickle or copy a " + to_text(py::type::of(self).attr("__name__")));
  };
  type.attr("__reduce__") = py::cpp_function(refuse, py::is_method(type));
}

}  // namespace
}  // namespace gridwright::python

PYBIND11_MODULE(_core, module) {
  using namespace gridwright::python;
  py::register_local_exception_translator(translate);
  module.attr("version") = gridwright::version();
  bind_jobs(module);
  bind_commands(module);
  bind_batch_policies(module);
  bind_grid_policies(module);
  bind_balancers(module);
  bind_actors(module);
  for (const char* name : {"Site", "Plan", "CopyRequest", "Nodes", "Grid", "Handle"})
    refuse_pickling(module.attr(name));
}
