#include "c10/error.h"

#include <utility>

namespace c10 {

std::ostream& operator<<(std::ostream& stream, const SourceLocation& location) {
  return stream << location.function << " at " << location.file << ':' << location.line;
}

Error::Error(std::string msg) : Error({}, std::move(msg)) {}

Error::Error(SourceLocation location, std::string msg) : msg_(std::move(msg)), location_(location) {
  compose();
}

Error::~Error() = default;

void Error::add_context(std::string text) {
  context_.push_back(std::move(text));
  compose();
}

void Error::compose() {
  summary_ = msg_;
  for (const std::string& text : context_) {
    summary_ += context_.size() == 1 ? str(" (", text, ")") : str("\n  ", text);
  }
  what_ = location_.line == 0 ? summary_ : str(summary_, "\nException raised from ", location_);
}

std::string detail::describe_failure(const char* condition, Message message) {
  return message.size() > 0 ? join(message)
                            : str("Expected ", condition, " to be true, but got false.");
}

}  // namespace c10
