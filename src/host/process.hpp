#pragma once

namespace tickline {

/// Readies a program that runs for long on many sockets. It raises the limit on open files, survives a closed pipe,
/// and turns the first SIGINT or SIGTERM into `stop_requested`. Call it before opening anything.
void prepare_process();

bool stop_requested();

/// From here on SIGHUP does not end the process, but is reported once by `take_reload_request`.
void catch_reload_signal();
bool take_reload_request();

}  // namespace tickline
