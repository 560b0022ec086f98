#include "c10/warning.h"

#include <cstdio>
#include <utility>

#include "c10/immortal.h"
#include "glog/logging.h"

namespace c10 {
namespace {

constinit thread_local WarningHandler* t_handler = nullptr;
constinit std::atomic<bool> g_warn_always{false};

}  // namespace

Warning::Warning(warning_variant_t type, const SourceLocation& source_location, std::string msg,
                 bool verbatim)
    : type_(type), source_location_(source_location), msg_(std::move(msg)), verbatim_(verbatim) {}

void warn(const Warning& warning) { WarningUtils::get_warning_handler()->process(warning); }

void WarningHandler::process(const Warning& warning) {
  const SourceLocation& where = warning.source_location();
  const std::string text = str("Warning: ", warning.msg(), " (function ", where.function, ")");
  if (google::IsGoogleLoggingInitialized()) {
    google::LogMessage(where.file, static_cast<int>(where.line), google::GLOG_WARNING).stream()
        << text;
    return;
  }
  // One stdio call: std::cerr may not exist yet, and lines from threads must not interleave.
  const std::string line = str("[W ", where.file, ":", where.line, "] ", text, "\n");
  std::fwrite(line.data(), 1, line.size(), stderr);
}

void WarningUtils::set_warning_handler(WarningHandler* handler) noexcept { t_handler = handler; }

WarningHandler* WarningUtils::get_warning_handler() noexcept {
  static detail::Immortal<WarningHandler> default_handler;
  return t_handler != nullptr ? t_handler : &*default_handler;
}

void WarningUtils::set_warnAlways(bool enabled) noexcept { g_warn_always = enabled; }

bool WarningUtils::get_warnAlways() noexcept { return g_warn_always; }

}  // namespace c10
