#pragma once

#include <string_view>

#include <pybind11/pybind11.h>

#include <gridwright/core/datum.hpp>

namespace gridwright {
class Extensions;
struct Arguments;
}  // namespace gridwright

namespace gridwright::python {

namespace py = pybind11;

void bind_commands(py::module_& module);
void bind_jobs(py::module_& module);
void bind_batch_policies(py::module_& module);
void bind_grid_policies(py::module_& module);
void bind_balancers(py::module_& module);
void bind_actors(py::module_& module);

/// The inputs and options of an `arguments.Arguments`.
Arguments arguments_of(py::handle given);

/// Adds a `registry.Entry` of the kinds that the file binds. False if it is of another kind.
bool add_batch_policy(Extensions& extensions, py::handle entry);
bool add_grid_policy(Extensions& extensions, py::handle entry);
bool add_balancer(Extensions& extensions, py::handle entry);

/// Takes a `Log`, or what `jobs.arrays_of` returns.
void supply_jobs(Extensions& extensions, py::handle jobs);

/// Bytes that are not UTF-8 survive both ways, as they do in Python's file names.
py::str to_python(std::string_view text);
std::string to_text(py::handle text);

py::object name_or_none(std::string_view name);

/// As `json.loads` would read what the program prints.
py::object to_python(const Datum& datum);

}  // namespace gridwright::python
