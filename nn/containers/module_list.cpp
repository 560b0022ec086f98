#include "nn/containers/module_list.h"

#include <ostream>
#include <string>

namespace torch::nn {

ModuleListImpl::ModuleListImpl() = default;

std::shared_ptr<Module> ModuleListImpl::clone(const std::optional<Device>& device) const {
  auto copy = std::make_shared<ModuleListImpl>();
  for (const std::shared_ptr<Module>& module : modules_) copy->push_back(module->clone(device));
  return copy;
}

void ModuleListImpl::pretty_print(std::ostream& stream) const { stream << "torch::nn::ModuleList"; }

std::shared_ptr<Module> ModuleListImpl::ptr(size_t index) const {
  TORCH_CHECK(index < size(), "ModuleList: index ", index, " is out of range for ", size(),
              " modules");
  return modules_[index];
}

void ModuleListImpl::insert_shared(size_t index, std::shared_ptr<Module> module) {
  TORCH_CHECK(index <= size(), "ModuleList::insert: index must be at most ", size(), ", got ",
              index);
  register_module(std::to_string(size()), module);
  modules_.insert(modules_.begin() + static_cast<std::ptrdiff_t>(index), std::move(module));
  for (size_t i = index; i < size(); ++i) replace_module(std::to_string(i), modules_[i]);
}

}  // namespace torch::nn
