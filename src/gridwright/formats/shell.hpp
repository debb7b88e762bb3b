#pragma once

#include <string>
#include <string_view>

namespace gridwright {

/// Text as one word of a POSIX shell command, in quotes if it needs them.
std::string shell_word(std::string_view text);

}  // namespace gridwright
