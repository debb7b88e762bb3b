#include <gridwright/core/text.hpp>
#include <gridwright/formats/job_csv.hpp>
#include <gridwright/model/job_columns.hpp>
#include <gridwright/study/own/extensions.hpp>

#include "call.hpp"

namespace gridwright::python {
namespace {

py::list column_names(const Log& log) {
  py::list names;
  for (const JobColumn& column : job_columns()) {
    if (column.is_in(log.jobs) || column.name == "submit") names.append(to_python(column.name));
  }
  return names;
}

py::list texts_of(const JobTable& jobs, const JobColumn& column) {
  py::list cells(jobs.size());
  const auto* member = std::get_if<NameColumn JobTable::*>(&column.member);
  std::vector<py::object> shared;
  for (Row row = 0; row < jobs.size(); ++row) {
    // Equal names and states share one object.
    const std::size_t kind = member != nullptr                ? (jobs.**member).id(row)
                             : column.type == CellType::state ? static_cast<std::size_t>(jobs.state[row])
                                                              : 0;
    if (kind >= shared.size()) shared.resize(kind + 1);
    if (kind == 0 || !shared[kind]) shared[kind] = name_or_none(column.text(jobs, row));
    PyList_SET_ITEM(cells.ptr(), row, shared[kind].inc_ref().ptr());
  }
  return cells;
}

/// A list of texts; or else doubles as bytes, and whether they are counts.
py::object cells_of(const Log& log, const std::string& name) {
  const JobColumn* column = find_job_column(name);
  if (column == nullptr)
    throw py::key_error(fmt::format("unknown column {}; {}", quote(name), suggest_job_column(name)));
  const JobTable& jobs = log.jobs;
  if (column->is_textual()) return texts_of(jobs, *column);
  const py::bytearray bytes(nullptr, jobs.size() * sizeof(double));
  auto* numbers = reinterpret_cast<double*>(PyByteArray_AS_STRING(bytes.ptr()));
  for (Row row = 0; row < jobs.size(); ++row) numbers[row] = column->number(jobs, row);
  return py::make_tuple(bytes, column->type == CellType::count || column->type == CellType::flag);
}

JobArray array_of(py::handle name, py::handle cells) {
  JobArray array{to_text(name)};
  if (!py::isinstance<py::list>(cells)) {
    const py::buffer_info doubles = py::reinterpret_borrow<py::buffer>(cells).request();
    array.numbers.extend({static_cast<const double*>(doubles.ptr), static_cast<std::size_t>(doubles.size)});
    return array;
  }
  Row row = 0;
  for (const py::handle cell : cells) {
    if (PyFloat_Check(cell.ptr())) {
      array.numbers.set(row, PyFloat_AS_DOUBLE(cell.ptr()));
    } else if (PyUnicode_Check(cell.ptr())) {
      array.texts.set(row, to_text(cell));
    } else if (!cell.is_none() && !PyLong_Check(cell.ptr()) && py::hasattr(cell, "total_seconds")) {
      array.numbers.set(row, cell.attr("total_seconds")().cast<double>());
    } else if (!cell.is_none()) {
      array.texts.set(row, to_text(py::str(cell)));
    }
    ++row;
  }
  return array;
}

py::object facts_of(const Log& log) {
  Datum ignored = Datum::list();
  for (const std::string& field : log.ignored) ignored.push_back(field);
  return to_python(Datum()
                       .set("format", log.format)
                       .set("origin", log.jobs.origin.value_or(unknown<double>))
                       .set("cores", log.cores ? Datum(*log.cores) : Datum())
                       .set("skipped", log.skipped.to_datum())
                       .set("ignored", ignored));
}

py::tuple reduce_log(const py::object& self) {
  const Log& log = self.cast<const Log&>();
  py::list names = column_names(log);
  // The reader insists on it, even if no job has one.
  if (!names.contains("runtime")) names.append("runtime");
  py::list columns;
  for (const py::handle name : names) columns.append(py::make_tuple(name, cells_of(log, to_text(name))));
  return py::make_tuple(py::type::of(self), py::make_tuple(log.jobs.size(), columns, facts_of(log), log.zone));
}

Log restore_log(std::size_t rows, const py::list& columns, const py::dict& facts, const std::string& zone) {
  JobArrays arrays{rows};
  for (const py::handle column : columns) {
    py::object cells = column[py::int_(1)];
    if (!py::isinstance<py::list>(cells)) cells = py::memoryview(cells[py::int_(0)]).attr("cast")("d");
    arrays.columns.push_back(array_of(column[py::int_(0)], cells));
  }
  Log log = read_job_arrays(arrays, {});
  log.jobs.origin = facts["origin"].is_none() ? std::nullopt : std::optional(facts["origin"].cast<double>());
  if (!facts["cores"].is_none()) log.cores = facts["cores"].cast<std::int32_t>();
  log.format = to_text(facts["format"]);
  log.zone = zone;
  for (const auto& [reason, count] : py::dict(facts["skipped"]))
    log.skipped.add(to_text(reason), count.cast<std::size_t>());
  for (const py::handle field : facts["ignored"]) log.ignored.push_back(to_text(field));
  return log;
}

void save(const Log& log, const py::str& path) {
  run_released([&, name = to_text(path)](const std::atomic<bool>& /*stop*/) {
    OutputFile file(name);
    write_job_csv(log.jobs, file);
    file.commit();
  });
}

}  // namespace

void supply_jobs(Extensions& extensions, py::handle jobs) {
  if (py::isinstance<Log>(jobs)) {
    Log log = jobs.cast<Log>();
    log.notices.clear();
    return extensions.supply_jobs(std::move(log));
  }
  JobArrays arrays{jobs.attr("rows").cast<std::size_t>()};
  if (const py::object origin = jobs.attr("origin"); !origin.is_none()) arrays.origin = origin.cast<double>();
  if (const py::object cores = jobs.attr("cores"); !cores.is_none()) arrays.cores = cores.cast<std::int32_t>();
  for (const py::handle column : jobs.attr("columns"))
    arrays.columns.push_back(array_of(column[py::int_(0)], column[py::int_(1)]));
  extensions.supply_jobs(std::move(arrays));
}

void bind_jobs(py::module_& module) {
  py::class_<Log>(module, "Log")
      .def(py::init(&restore_log))
      .def("__reduce__", reduce_log)
      .def("__len__", [](const Log& log) { return log.jobs.size(); })
      .def("columns", column_names)
      .def("cells", cells_of, py::arg("name"))
      .def("facts", facts_of)
      .def("save", save, py::arg("path"));
}

}  // namespace gridwright::python
