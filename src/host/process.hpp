#pragma once

namespace tickline {

/// Readies a program that runs for long on many sockets. It raises the limit on open files, survives a closed pipe,
/// and turns the first SIGINT or SIGTERM into `stop_requested`. Call it before opening anything.
void prepare_process();

bool stop_requested();

}  // namespace tickline
