// Runs the scenarios on libtorch, and writes their transcripts to nn/testing/recorded.
//
//   ./bazelw run --config=peer //nn/testing:record

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <iostream>

#include "nn/testing/transcript.h"

int main() {
  using namespace torch::scenarios;
  const char* workspace = std::getenv("BUILD_WORKSPACE_DIRECTORY");
  if (workspace == nullptr) {
    std::cerr << "error: start the recorder with bazelw run\n";
    return EXIT_FAILURE;
  }
  for (const auto& [name, run] : kScenarios) {
    Transcript log;
    run(log);
    std::ofstream file;
    file.exceptions(std::ios::failbit | std::ios::badbit);
    file.open(std::filesystem::path(workspace) / recording_path(name));
    file << log.text() << std::flush;
  }
}
