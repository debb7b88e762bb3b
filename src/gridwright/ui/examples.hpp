#pragma once

#include <string>
#include <string_view>
#include <vector>

#include <gridwright/core/datum.hpp>

// The project's examples, which are built into the program.
namespace gridwright::ui {

struct ExampleFile {
  std::string_view name;  ///< Within `examples/`.
  std::string_view text;
};

std::vector<ExampleFile> example_files();

/// The `name` and `about` of each that is a scenario.
Datum example_list();

/// An example's `scenario` as a form. The files that it needs are `copied` into the current folder, unless they are
/// there already.
Datum open_example(const std::string& name);

}  // namespace gridwright::ui
