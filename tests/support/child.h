#pragma once

#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>

#include "support/files.h"
#include "support/testing.h"

namespace gradus::testing {

/// How a child process ended.
struct Outcome {
  int signal = 0;  ///< that killed it
  int status = 0;  ///< 1 after an exception, whose message ends the output
  std::string output;

  bool says(const std::string& text) const { return output.find(text) != std::string::npos; }
};

/// Runs `body` in a copy of this process, on the CPU, and gathers all that it prints.
inline Outcome in_child(detail::FunctionRef<void()> body) {
  const TemporaryFolder folder;
  std::fflush(nullptr);
  const pid_t child = fork();
  if (child == 0) {
    for (const int signal : {SIGINT, SIGTERM, SIGALRM}) std::signal(signal, SIG_DFL);
    alarm(300);
    int status = std::freopen((folder / "output").c_str(), "w", stdout) == nullptr ? 2 : 0;
    dup2(STDOUT_FILENO, STDERR_FILENO);
    try {
      body();
    } catch (const std::exception& error) {
      std::puts(error.what());
      status = 1;
    }
    std::fflush(nullptr);
    _exit(status);
  }
  int status = 0;
  REQUIRE(waitpid(child, &status, 0) == child);
  return {WIFSIGNALED(status) ? WTERMSIG(status) : 0, WEXITSTATUS(status), read_file(folder / "output")};
}

/// From now on, a write that would take a file past `bytes` fails, after `handler` has run.
inline void limit_file_size(uint64_t bytes, void (*handler)(int)) {
  std::signal(SIGXFSZ, handler);
  const rlimit limit{bytes, bytes};
  setrlimit(RLIMIT_FSIZE, &limit);
}

inline int64_t count_files(const TemporaryFolder& folder) {
  return std::distance(std::filesystem::directory_iterator(folder.path()), {});
}

}  // namespace gradus::testing
