#include "sim/simulation.hpp"

namespace tickline {

SimulatedProgram::SimulatedProgram(Simulation& simulation, SimulatedProgramSetup setup, TimePoint first_frame)
    : simulation_(&simulation), setup_(std::move(setup)), signer_(setup_.key), next_frame_(first_frame) {}

void SimulatedProgram::set_path(const PathConditions& path) {
  setup_.path = path;
  if (Simulation::Wire* wire = simulation_->find(wire_)) {
    wire->up.set_path(path);
    wire->down.set_path(path);
  }
}

void SimulatedProgram::break_connection(Duration server_notices_after) {
  Simulation::Wire* wire = simulation_->find(wire_);
  if (wire == nullptr) return;
  // A new pipe, as what was under way is lost too.
  wire->up = Pipe({}, 0);
  wire->up.signal(Pipe::Signal::close, simulation_->now() + server_notices_after);
  wire->client_closed = true;
  wire_ = ConnectionId::none;
  link().handle_close(wire->client_id, "connection reset", simulation_->now());
}

void SimulatedProgram::open(ConnectionId connection) { wire_ = simulation_->connect(*this, connection); }

void SimulatedProgram::send(ConnectionId /*connection*/, Lane lane, Bytes packet) {
  Buffer tampered;
  if (tamper_with_uplink) {
    tampered.assign(packet.begin(), packet.end());
    tamper_with_uplink(tampered);
    packet = tampered;
  }
  if (Simulation::Wire* wire = simulation_->find(wire_)) wire->up.send(lane, packet, simulation_->now());
}

void SimulatedProgram::close(ConnectionId /*connection*/) {
  if (Simulation::Wire* wire = simulation_->find(std::exchange(wire_, ConnectionId::none))) {
    wire->up.signal(Pipe::Signal::close, simulation_->now());
    wire->client_closed = true;
  }
}

void SimulatedProgram::run_frame(TimePoint now) {
  if (now < next_frame_) return;
  next_frame_ += setup_.frame_time;
  if (!frames_run) return;
  if (before_frame) before_frame();
  update(now);
  draw(now);
}

}  // namespace tickline
