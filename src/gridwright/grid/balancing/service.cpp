// The ways of a BalancedCluster's requests and replies, under each kind of forwarding.
#include <gridwright/grid/balancing/cluster.hpp>

namespace gridwright::balancing {

void BalancedCluster::send_request(const ServiceSetup& service, Slot slot) {
  const bool is_redirected = service.forwarding == Forwarding::redirect;
  const double bytes = is_redirected ? service.setup_bytes : known_or(ledger_.jobs().input[task(slot).row], 0);
  ++record_.messages;
  record_.director_bytes += bytes;
  courier_.send(0, {{service.clients, service.director, bytes}}, Callback::to<&BalancedCluster::seek_decision>(this),
                slot);
}

void BalancedCluster::dispatch(const ServiceSetup& service, Slot slot, Seconds delay) {
  Task& request = task(slot);
  request.journey = Step::Kind::dispatch;
  request.since = engine_.now();
  const double bytes = known_or(ledger_.jobs().input[request.row], 0);
  const Endpoint server = endpoint(request.node);
  const Callback landed = Callback::to<&BalancedCluster::land>(this);
  if (service.forwarding != Forwarding::redirect) {
    ++record_.messages;
    record_.director_bytes += bytes;
    return courier_.send(delay, {{service.director, server, bytes}}, landed, slot);
  }
  record_.messages += 2;
  record_.director_bytes += service.setup_bytes;
  courier_.send(delay, {{service.director, service.clients, service.setup_bytes}, {service.clients, server, bytes}},
                landed, slot);
}

void BalancedCluster::send_reply(const ServiceSetup& service, Slot slot) {
  const double bytes = known_or(ledger_.jobs().output[task(slot).row], 0);
  const Endpoint server = endpoint(task(slot).node);
  const Callback delivered = Callback::to<&BalancedCluster::end>(this);
  if (service.forwarding != Forwarding::nat) {
    ++record_.messages;
    return courier_.send(0, {{server, service.clients, bytes}}, delivered, slot);
  }
  record_.messages += 2;
  record_.director_bytes += 2 * bytes;
  courier_.send(0, {{server, service.director, bytes}, {service.director, service.clients, bytes}}, delivered, slot);
}

void BalancedCluster::forget_connection(std::uint64_t node) { nodes_.change_inactive(node, -1); }

}  // namespace gridwright::balancing
