#include "policy.hpp"

#include <gridwright/core/text.hpp>

namespace gridwright::python {

Instance::Instance(py::handle entry, const OwnParameters& parameters) : turn_(Call::current().turn), entry_(entry) {
  call_back([&] {
    py::dict keywords;
    for (const auto& [name, value, is_whole] : parameters.all)
      keywords[name.c_str()] = is_whole ? py::object(py::int_(static_cast<std::int64_t>(value))) : py::float_(value);
    object_ = keep(entry.attr("make")(keywords));
    // Or a thread of the library's would get a new Python thread state for each callback.
    py::gil_scoped_acquire().inc_ref();
  });
}

Instance::~Instance() {  // NOLINT(bugprone-exception-escape): only if pybind11's own books are corrupt
  py::gil_scoped_acquire gil;
  kept_.clear();
  gil.dec_ref();
}

py::handle Instance::keep(py::object object) { return kept_.emplace_back(std::move(object)); }

py::handle Instance::method(const char* name) {
  return entry_.attr("overrides")(name).cast<bool>() ? keep(object_.attr(name)) : py::handle();
}

py::handle Instance::type(const char* name) { return keep(py::module_::import("gridwright.policies").attr(name)); }

void Instance::refuse(py::handle value, const char* method, const char* expected) const {
  throw InputError("the policy {} returned {} from {}, which is not {}", quote(to_text(entry_.attr("name"))),
                   printable(to_text(py::repr(value)).substr(0, 60)), method, expected);
}

double Instance::number(py::handle value, const char* method) const {
  const double number = PyFloat_AsDouble(value.ptr());
  if (number != -1 || PyErr_Occurred() == nullptr) return number;
  PyErr_Clear();
  refuse(value, method, "a number");
}

std::uint32_t Instance::index(py::handle value, const char* method) const {
  const Py_ssize_t index = PyNumber_AsSsize_t(value.ptr(), nullptr);
  if (std::in_range<std::uint32_t>(index)) return index;
  PyErr_Clear();
  refuse(value, method, "a whole number from 0");
}

py::object record(py::handle type, std::initializer_list<py::object> fields) {
  auto* tuple_type = reinterpret_cast<PyTypeObject*>(type.ptr());
  auto made = py::reinterpret_steal<py::object>(tuple_type->tp_alloc(tuple_type, std::ssize(fields)));
  if (!made) throw py::error_already_set();
  Py_ssize_t position = 0;
  for (const py::object& field : fields) PyTuple_SET_ITEM(made.ptr(), position++, field.inc_ref().ptr());
  return made;
}

OwnPolicy<int> described(py::handle entry) {
  OwnPolicy<int> policy{.name = to_text(entry.attr("name")), .edition = to_text(entry.attr("edition"))};
  for (const auto& [name, value] : py::dict(entry.attr("parameters")))
    policy.parameters.push_back({to_text(name), value.cast<double>(), py::isinstance<py::int_>(value)});
  return policy;
}

bool is_of_kind(py::handle entry, std::string_view kind) { return to_text(entry.attr("kind")) == kind; }

}  // namespace gridwright::python
