#pragma once

#include <gridwright/study/own/extensions.hpp>

namespace gridwright {

/// The whole of the `gridwright` program, with policies of one's own among its choices. Returns the exit status.
int run_program(int argc, char** argv, const Extensions& extensions);

}  // namespace gridwright
