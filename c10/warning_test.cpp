#include <atomic>
#include <string>
#include <thread>
#include <vector>

#include "c10/util/ArrayRef.h"
#include "c10/util/Exception.h"
#include "glog/logging.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"

namespace c10 {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using WarningUtils::WarningHandlerGuard;

struct Log : WarningHandler {
  void process(const Warning& warning) override { messages.push_back(warning.msg()); }
  std::vector<std::string> messages;
};

TEST(Warning, GuardsNest) {
  Log outer;
  Log inner;
  const WarningHandlerGuard outer_guard(&outer);
  {
    const WarningHandlerGuard inner_guard(&inner);
    TORCH_WARN("step ", 1);
  }
  TORCH_WARN("after");
  EXPECT_THAT(inner.messages, ElementsAre("step 1"));
  EXPECT_THAT(outer.messages, ElementsAre("after"));
}

TEST(Warning, OnceMeansOnceOverAllThreadsUnlessAlways) {
  const auto count_warnings = [] {
    std::atomic<size_t> count = 0;
    std::vector<std::thread> threads(4);
    for (std::thread& thread : threads) {
      thread = std::thread([&] {
        Log log;
        const WarningHandlerGuard guard(&log);
        for (int i = 0; i < 5; ++i) TORCH_WARN_ONCE("once");
        count += log.messages.size();
      });
    }
    for (std::thread& thread : threads) thread.join();
    return count.load();
  };
  EXPECT_EQ(count_warnings(), 1);
  const WarningUtils::WarnAlways always;
  EXPECT_EQ(count_warnings(), 20);
}

TEST(Warning, GoesToStderrAndThenToGlog) {
  struct Sink : google::LogSink {
    void send(google::LogSeverity, const char*, const char*, int, const google::LogMessageTime&,
              const char* text, size_t length) override {
      received.append(text, length);
    }
    std::string received;
  } sink;
  google::AddLogSink(&sink);
  testing::internal::CaptureStderr();
  TORCH_WARN("early");
  EXPECT_THAT(testing::internal::GetCapturedStderr(), HasSubstr("Warning: early"));
  EXPECT_EQ(sink.received, "");

  FLAGS_logtostderr = true;
  google::InitGoogleLogging("warning_test");
  TORCH_WARN("late");
  EXPECT_THAT(sink.received, HasSubstr("Warning: late"));
  google::RemoveLogSink(&sink);
  google::ShutdownGoogleLogging();
}

TEST(Error, CarriesItsMessageAndClass) {
  try {
    TORCH_CHECK_INDEX(1 + 1 == 3, "index ", 4, " of ", IntArrayRef({2, 3}));
    FAIL();
  } catch (const IndexError& error) {
    EXPECT_EQ(error.msg(), "index 4 of [2, 3]");
    EXPECT_STREQ(error.what_without_backtrace(), "index 4 of [2, 3]");
    EXPECT_THAT(error.what(), HasSubstr("warning_test.cpp"));
  }
  EXPECT_THAT([] { TORCH_CHECK(1 > 2); }, testing::ThrowsMessage<Error>(HasSubstr("1 > 2")));
}

}  // namespace
}  // namespace c10
