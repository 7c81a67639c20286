#pragma once

#include "host/report.hpp"
#include "io/inputs/inputs_file.hpp"

namespace tickline {

/// For a command's `--inputs`. It tells the person of skipped columns. An empty path gives an empty recording.
inline Result<RecordedInputs> read_recording(const std::filesystem::path& path, const Model& model) {
  if (path.empty()) return RecordedInputs{};
  const auto file = InputsFile::read(path);
  if (!file) return std::unexpected(file.error());
  auto fitted = file->fit_to(model);
  if (!fitted) return std::unexpected(fitted.error());
  if (!fitted->notice.empty()) notify(fitted->notice);
  return std::move(fitted->inputs);
}

}  // namespace tickline
