#pragma once

#include <functional>
#include <string>

namespace gridwright::ui {

/// Confines this process to the current folder, and serves the modeller on a free port of 127.0.0.1 until the process
/// ends. The page opens `file` unless that is empty. `on_ready` is given the address, whose token is the only key.
void serve(const std::string& file, const std::function<void(const std::string&)>& on_ready);

}  // namespace gridwright::ui
