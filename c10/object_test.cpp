#include <stdexcept>
#include <string>
#include <thread>
#include <vector>

#include "ATen/core/class_type.h"
#include "ATen/core/ivalue.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"

namespace c10 {
namespace {

using ivalue::Object;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::ThrowsMessage;

class ObjectTest : public testing::Test {
 protected:
  ObjectTest() {
    deleted().clear();
    type_->addAttribute("label", StringType::get());
    type_->addAttribute("next", AnyType::get());
  }

  static std::vector<std::string>& deleted() {
    static std::vector<std::string> labels;
    return labels;
  }

  static void note_label(Object* object) {
    deleted().push_back(object->getAttr("label").toStringRef());
  }

  intrusive_ptr<Object> make(const char* label, Object::OnDelete on_delete = note_label) const {
    auto object = Object::create(StrongTypePtr(nullptr, type_), 2, on_delete);
    object->setAttr("label", label);
    return object;
  }

  ClassTypePtr type_ = ClassType::create("demo.Box", {});
};

TEST_F(ObjectTest, OnDeleteRunsOnceWhenTheLastHolderGoes) {
  IValue tuple;
  impl::GenericList list(AnyType::get());
  impl::GenericDict dict(StringType::get(), AnyType::get());
  {
    const auto object = make("box");
    tuple = ivalue::Tuple::create(object, 1);
    list.push_back(object);
    dict.insert("key", object);
  }
  tuple = IValue();
  list.clear();
  EXPECT_TRUE(deleted().empty());
  dict.erase("key");
  EXPECT_THAT(deleted(), ElementsAre("box"));
}

TEST_F(ObjectTest, AnOwnerIsDeletedBeforeWhatItHolds) {
  make("outer")->setAttr("next", make("inner"));
  EXPECT_THAT(deleted(), ElementsAre("outer", "inner"));
}

TEST_F(ObjectTest, OnDeleteMayTakeAPassingReference) {
  make("box", [](Object* object) {
    note_label(IValue(intrusive_ptr<Object>::reclaim_copy(object)).toObject().get());
  });
  EXPECT_THAT(deleted(), ElementsAre("box"));
}

TEST_F(ObjectTest, OnDeleteThatThrowsBecomesAWarning) {
  testing::internal::CaptureStderr();
  make("box", [](Object*) { throw std::runtime_error("no luck"); });
  make("box", [](Object*) { throw 7; });
  EXPECT_THAT(testing::internal::GetCapturedStderr(),
              testing::AllOf(HasSubstr("no luck"), HasSubstr("no std::exception")));
}

TEST_F(ObjectTest, CopiesDoNotInheritOnDelete) {
  const auto object = make("box");
  object->copy();
  object->deepcopy();
  EXPECT_TRUE(deleted().empty());
}

TEST_F(ObjectTest, RacingThreadsDeleteOnce) {
  constexpr int kRounds = 200;
  for (int round = 0; round < kRounds; ++round) {
    std::vector<std::jthread> threads;
    const IValue shared = make("box");
    threads.reserve(3);
    for (int i = 0; i < 3; ++i)
      threads.emplace_back([copy = shared]() mutable { copy = IValue(); });
  }
  EXPECT_EQ(deleted().size(), kRounds);
}

TEST_F(ObjectTest, ALongChainIsDeletedWithoutRecursion) {
  constexpr int kLength = 500'000;
  IValue head;
  for (int i = 0; i < kLength; ++i) {
    const auto object = make("link");
    object->setAttr("next", head);
    head = object;
  }
  head = IValue();
  EXPECT_EQ(deleted().size(), kLength);
}

TEST_F(ObjectTest, DeepCopyKeepsCycles) {
  const auto object = make("box", nullptr);
  object->setAttr("next", object);
  const auto copy = object->deepcopy();
  EXPECT_NE(copy, object);
  EXPECT_EQ(copy->getAttr("next").toObject(), copy);
  object->setAttr("next", IValue());
  copy->setAttr("next", IValue());
}

TEST_F(ObjectTest, GrowsWithItsClass) {
  const auto object = make("box");
  type_->addAttribute("weight", IntType::get());
  object->setAttr("weight", 3);
  EXPECT_EQ(object->getSlot(2).toInt(), 3);
}

TEST_F(ObjectTest, RejectsWhatDoesNotExist) {
  const auto object = make("box");
  EXPECT_THAT([&] { object->getAttr("size"); }, ThrowsMessage<Error>(HasSubstr("'size'")));
  EXPECT_THROW(object->getSlot(2), IndexError);
  EXPECT_THROW(object->setSlot(2, 1), IndexError);
  EXPECT_THROW(type_->addAttribute("label", IntType::get()), Error);
  EXPECT_THROW(Object::create(StrongTypePtr(nullptr, IntType::get()), 0), Error);
  EXPECT_THROW(Object::create(ClassTypePtr(), 0), Error);
}

}  // namespace
}  // namespace c10
