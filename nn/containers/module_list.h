// A list of modules, registered as "0", "1", ... It has no `forward`: its owner calls them.
//
//   ModuleList blocks(Linear(3, 3), Linear(3, 3));
//   for (const auto& block : *blocks) x = block->as<Linear>()->forward(x);
#pragma once

#include <memory>
#include <utility>
#include <vector>

#include "nn/cloneable.h"

namespace torch::nn {

class ModuleListImpl : public detail::Stateless<ModuleListImpl> {
 public:
  using Iterator = std::vector<std::shared_ptr<Module>>::iterator;
  using ConstIterator = std::vector<std::shared_ptr<Module>>::const_iterator;

  ModuleListImpl();

  template <detail::ModuleArgument First, detail::ModuleArgument... Rest>
    requires(sizeof...(Rest) > 0 || !std::is_same_v<std::remove_cvref_t<First>, ModuleListImpl>)
  // NOLINTNEXTLINE(bugprone-forwarding-reference-overload): the constraint rules out copies.
  explicit ModuleListImpl(First&& first, Rest&&... rest) : ModuleListImpl() {
    push_back(std::forward<First>(first));
    (push_back(std::forward<Rest>(rest)), ...);
  }

  std::shared_ptr<Module> clone(const std::optional<Device>& device = std::nullopt) const override;
  void pretty_print(std::ostream& stream) const override;

  // The modules from `index` on move up by one, and their names with them.
  template <detail::ModuleArgument M>
  void insert(size_t index, M&& module) {
    insert_shared(index, detail::to_shared(std::forward<M>(module)));
  }
  template <detail::ModuleArgument M>
  void push_back(M&& module) {
    insert(size(), std::forward<M>(module));
  }
  template <typename Container>
  void extend(const Container& modules) {
    for (const auto& module : modules) push_back(module);
  }

  Iterator begin() { return modules_.begin(); }
  ConstIterator begin() const { return modules_.begin(); }
  Iterator end() { return modules_.end(); }
  ConstIterator end() const { return modules_.end(); }
  size_t size() const noexcept { return modules_.size(); }
  bool is_empty() const noexcept { return modules_.empty(); }

  std::shared_ptr<Module> ptr(size_t index) const;
  std::shared_ptr<Module> operator[](size_t index) const { return ptr(index); }

  // Null if the module is no T.
  template <detail::ModuleType T>
  std::shared_ptr<T> ptr(size_t index) const {
    return std::dynamic_pointer_cast<T>(ptr(index));
  }
  // These throw if the module is no T.
  template <detail::ModuleType T>
  T& at(size_t index) {
    return const_cast<T&>(std::as_const(*this).template at<T>(index));
  }
  template <detail::ModuleType T>
  const T& at(size_t index) const {
    const Module& module = *ptr(index);
    const T* const derived = module.as<T>();
    if (derived == nullptr) detail::fail_cast("ModuleList", typeid(module), typeid(T));
    return *derived;
  }

 private:
  void insert_shared(size_t index, std::shared_ptr<Module> module);

  std::vector<std::shared_ptr<Module>> modules_;
};
TORCH_MODULE(ModuleList);

}  // namespace torch::nn
