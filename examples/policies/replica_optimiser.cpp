// own-replica-optimiser simulate examples/data/edgsim.toml --set data.optimiser=density

#include <gridwright/program.hpp>

using namespace gridwright;

/// Keeps the files that are read most for their size.
class Density final : public ReplicaOptimiser {
 public:
  std::optional<Victims> decide(const CopyRequest& request) override {
    const auto density = [&](FileId file) { return request.store.history().count(file) / request.files[file].bytes; };
    Victims victims = request.lowest(density);
    for (const FileId victim : victims) {
      if (density(victim) > density(request.file)) return std::nullopt;
    }
    return victims;
  }
};

int main(int argc, char** argv) {
  Extensions extensions;
  extensions.add<Density>("density");
  return run_program(argc, argv, extensions);
}
