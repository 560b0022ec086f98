// A failed load names the cause, and leaves its target as it was.

#include "nn/serialize/tests/support.h"
#include "nn/serialize/tests/training.h"

namespace torch::scenarios {
namespace {

using namespace std::string_literals;

// Saving shows all of the target's state.
template <typename Target>
void expect_refusal(Target&& target, const std::string& bytes, const std::string& cause) {
  SCOPED_TRACE(cause);
  const std::string before = saved(target);
  EXPECT_THAT(refusal_of([&] { load_bytes(target, bytes); }),
              AllOf(HasSubstr("cannot load the buffer: "), HasSubstr(cause)));
  EXPECT_TRUE(saved(target) == before);
}

std::string python_file(const std::string& name) { return contents(fixture("python/" + name)); }

std::string npy(const std::string& header) {
  return "\x93NUMPY\1\0"s + static_cast<char>(header.size()) + '\0' + header + "12345678";
}

TEST(FailedLoad, OfSomethingElse) {
  const nn::Sequential model = tied_model();
  expect_refusal(model, "", "it is empty");
  expect_refusal(model, "version https://git-lfs.github.com/spec/v1\noid sha256:0\n", "Git LFS");
  expect_refusal(model, "<!DOCTYPE html>\n<html><body>Not found</body></html>", "HTML page");
  expect_refusal(model, python_file("whole_model.pt"), "torch.nn.modules.container.Sequential");
  expect_refusal(model, python_file("weights.index.json"), "Load an index by its path");
  expect_refusal(model, python_file("checkpoint.pt"), "keys below 'model'");
  c10::Dict<std::string, IValue> state;
  for (const auto& item : tied_model()->state_dict()) state.insert(item.key(), *item);
  state.insert("epoch", 3);
  const std::vector<char> with_epoch = torch::pickle_save(state);
  expect_refusal(model, {with_epoch.begin(), with_epoch.end()}, "'epoch' is not a tensor");
  EXPECT_THAT(refusal_of([] { loaded<Tensor>("absent.pt"); }),
              AllOf(HasSubstr("'absent.pt'"), HasSubstr("No such file")));
}

TEST(FailedLoad, OfAFileThatIsCutAnywhere) {
  const nn::Sequential model = tied_model();
  for (const std::string& whole : {saved(model), python_file("weights.pt"),
                                   python_file("weights.safetensors"), python_file("output.npy")}) {
    for (size_t size = 1; size < whole.size(); size += 1 + size / 8) {
      expect_refusal(model, whole.substr(0, size), "truncated");
    }
    expect_refusal(model, whole.substr(0, whole.size() - 1), "truncated");
  }
}

TEST(FailedLoad, OfAnotherModel) {
  const auto with_head = [](auto head) {
    return nn::Sequential(nn::Embedding(5, 3), nn::Linear(3, 3), nn::BatchNorm1d(3), head);
  };
  const std::string weights = python_file("weights.pt");
  expect_refusal(with_head(nn::Linear(3, 4)), weights,
                 "'3.weight' has sizes [5, 3], but the module's has [4, 3]");
  expect_refusal(with_head(nn::ReLU()), weights, "unexpected keys: '3.weight', '3.bias'");
  expect_refusal(with_head(nn::BatchNorm1d(5)), weights, "missing keys: '3.running_mean'");

  // The layers before the last have been loaded by then.
  const std::string archive = saved(tied_model());
  expect_refusal(with_head(nn::BatchNorm1d(5)), archive, "'3.running_mean' is missing");
  expect_refusal(with_head(nn::BatchNorm1d(5)), python_file("weights.traced.pt"),
                 "'3.running_mean' is missing");
  nn::Linear wide(3, 5);
  wide->to(kDouble);
  expect_refusal(with_head(wide), archive, "'3.weight' is a Strided Float tensor");
}

TEST(FailedLoad, LeavesTheModuleOnItsDevice) {
  struct NoRoom : nn::Module {
    using Module::to;
    void to(Device /*device*/, bool /*non_blocking*/) override { AT_ERROR("no room"); }
    Tensor forward(Tensor x) { return x; }
  };
  const auto expect_unchanged = [](nn::Sequential model, const char* cause) {
    const std::string before = saved(model);
    EXPECT_THAT(refusal_of([&] { torch::load(model, fixture("python/weights.pt"), kPrivateUse1); }),
                HasSubstr(cause));
    EXPECT_TRUE(saved(model) == before) << cause;
    for (const auto& item : model->state_dict()) EXPECT_TRUE(item->is_cpu()) << item.key();
  };
  nn::Sequential model = tied_model();
  model->push_back(NoRoom());
  expect_unchanged(model, "no room");
  expect_unchanged(nn::Sequential(nn::Embedding(5, 3)), "unexpected keys");
}

TEST(FailedLoad, LeavesAGraphUsable) {
  nn::Linear layer(2, 2);
  const Tensor loss = layer->weight.square().sum();
  expect_refusal(layer, saved(nn::Linear(nn::LinearOptions(2, 2).bias(false))),
                 "'bias' is missing");
  loss.backward();
  EXPECT_TRUE(layer->weight.grad().equal(2 * layer->weight));
}

TEST(FailedLoad, OfTensors) {
  expect_refusal(torch::ones({2}), python_file("weights.pt"), "expected one tensor, but it has 10");
  expect_refusal(torch::ones({2}), saved(torch::ones({2}, kDouble)), "is a Strided Double tensor");
  expect_refusal(std::vector{torch::ones({2})}, python_file("weights.pt"), "'0' is missing");
  expect_refusal(at::detail::createCPUGenerator(1), saved(torch::ones({2}, kByte)), "RNG state");
}

TEST(FailedLoad, OfAnotherOptimizer) {
  Training run("adam", "step");
  run.train(2);
  Training other("sgd", "step");
  expect_refusal(*run.optimizer, saved(*other.optimizer), "options.betas' is missing");
  expect_refusal(*run.optimizer, saved(run.model), "'param_groups' is missing");
  std::vector<Tensor> parameters = other.model->parameters();
  parameters.back() = torch::ones({7}, torch::requires_grad());
  expect_refusal(optim::Adam(parameters, 0.5), saved(*run.optimizer),
                 "'state.3.exp_avg' has sizes [2], but its parameter has [7]");
  parameters.pop_back();
  expect_refusal(optim::Adam(parameters), saved(*run.optimizer),
                 "params' has 3 entries, but the optimizer has 2");

  Training uneven("lbfgs", "step");
  uneven.train(3);
  auto& state = dynamic_cast<optim::LBFGSParamState&>(*uneven.optimizer->state().begin()->second);
  state.ro().push_back(torch::ones({}));
  expect_refusal(optim::LBFGS(other.model->parameters()), saved(*uneven.optimizer),
                 "'state.1.ro' differs in length");
}

TEST(FailedLoad, OfAnotherSchedulerOrSampler) {
  Training run("sgd", "sequential");
  run.train(3);
  expect_refusal(*run.scheduler, saved(*make_scheduler("cosine", *run.optimizer)),
                 "'kind' is CosineAnnealingLR, not SequentialLR");
  expect_refusal(run.plateau, saved(*run.scheduler), "'best' is missing");
  const Training other("sgd", "step");
  const optim::SequentialLR shorter(*other.optimizer, {make_scheduler("linear", *other.optimizer)},
                                    {});
  expect_refusal(*run.scheduler, saved(shorter), "'1' is missing");

  expect_refusal(run.sampler, saved(data::samplers::SequentialSampler(3)), "'indices' is missing");
  const auto sampler_file = [](int64_t index, const Tensor& indices) {
    return saved(nn::StateDict{{"index", torch::tensor(index)}, {"indices", indices}});
  };
  expect_refusal(run.sampler, sampler_file(3, torch::arange(2)), "'index' is past the end");
  expect_refusal(run.sampler, sampler_file(-1, torch::arange(2)), "-1 is negative");
  expect_refusal(run.sampler, sampler_file(0, torch::arange(1, 3)), "no list of indices");
}

TEST(FailedLoad, OfDamagedSafetensors) {
  const auto entry = [](const char* name, const char* dtype, const char* shape, const char* range) {
    return c10::str('"', name, R"(":{"dtype":")", dtype, R"(","shape":[)", shape,
                    R"(],"data_offsets":[)", range, "]}");
  };
  const std::string first = entry("a", "F32", "1", "0,4");
  const std::tuple<std::string, size_t, const char*> cases[] = {
      {first + ",", 4, "JSON is damaged"},
      {first, 5, "1 bytes follow its last tensor"},
      {first + "," + first, 4, "'a' is there twice"},
      {first + "," + entry("b", "F32", "1", "2,6"), 6, "'b' overlaps"},
      {first + "," + entry("b", "F32", "1", "5,9"), 9, "'b' follows a gap"},
      {entry("a", "F32", "2", "0,4"), 4, "does not match its data_offsets"},
      {entry("a", "F32", "1", "4,0"), 4, "does not match its data_offsets"},
      {entry("a", "F32", "4611686018427387904,4", "0,0"), 0, "does not match its data_offsets"},
      {entry("a", "U8", "1000000000000", "0,1000000000000"), 4, "truncated"},
      {entry("a", "F32", "-1", "0,4"), 4, "shape of 'a' is not one list"},
      {entry("a", "F32", "[1]", "0,4"), 4, "shape of 'a' is not one list"},
      {entry("a", "F32", "1", "0"), 4, "two data_offsets"},
      {entry("a", "F33", "1", "0,4"), 4, "unknown dtype F33"},
      {entry("a", "F8_E5M2", "4", "0,4"), 4, "float8_e5m2, which is not implemented"},
      {entry("a", "F8_E4M3FNUZ", "4", "0,4"), 4, "float8_e4m3fnuz, which is not implemented"},
      {entry("a", "F8_E5M2FNUZ", "4", "0,4"), 4, "float8_e5m2fnuz, which is not implemented"},
      {entry("a", "F6_E2M3", "4", "0,3"), 3, "float6_e2m3fn, which is not implemented"},
      {entry("a", "F6_E3M2", "4", "0,3"), 3, "float6_e3m2fn, which is not implemented"},
      {entry("a", "F4", "3", "0,1"), 1, "does not match its data_offsets"},
      {R"("a":1)", 0, "'a' is no JSON object"},
      {R"("__metadata__":)" + std::string(100000, '['), 0, "nested more than 32 deep"},
  };
  for (const auto& [header, size, cause] : cases) {
    expect_refusal(nn::StateDict(), safetensors("{" + header + "}", size), cause);
  }
  expect_refusal(nn::StateDict(), "\1\xe1\xf5\5\0\0\0\0{}"s, "the limit is 100000000");
}

TEST(FailedLoad, OfADamagedIndex) {
  const std::string folder = scratch_folder();
  torch::save(nn::StateDict{{"a", torch::ones({1})}}, folder + "a.safetensors");
  std::ofstream(folder + "pointer") << "version https://git-lfs.github.com/spec/v1\n";
  const std::pair<const char*, const char*> cases[] = {
      {R"({"error": "Invalid username or password."})", "has no 'weight_map'"},
      {R"({"weight_map": {"a": "a.safetensors")", "JSON is damaged or truncated"},
      {R"({"weight_map": ["a.safetensors"]})", "is not one JSON object"},
      {R"({"weight_map": {"a": 1}})", "the shard of 'a' is not a file name"},
      {R"({"weight_map": {"a": "../a.safetensors"}})", "is not a file beside the index"},
      {R"({"weight_map": {"a": "b.safetensors"}})", "b.safetensors': No such file"},
      {R"({"weight_map": {"a": "pointer"}})", "Git LFS"},
      {R"({"weight_map": {"a": "index"}})", "it is a JSON document"},
      {R"({"weight_map": {"b": "a.safetensors"}})", "'b' is missing from its shard"},
      {R"({"weight_map": {"a": "a.safetensors", "a": "b"}})", "'a' is there twice"},
  };
  for (const auto& [text, cause] : cases) {
    std::ofstream(folder + "index") << text;
    EXPECT_THAT(refusal_of([&] { loaded<nn::StateDict>(folder + "index"); }), HasSubstr(cause));
  }
}

TEST(FailedLoad, OfArrays) {
  const std::string start = "{'descr': '<f4', 'fortran_order': False";
  const std::pair<std::string, const char*> cases[] = {
      {python_file("objects.npy"), "pickled objects"},
      {python_file("structured.npy"), "structured array"},
      {python_file("uint16.npy"), "uint16 is not implemented"},
      {npy(start + "}"), "lacks 'shape'"},
      {npy(start + ", 'shape': (3,)}"), "truncated"},
      {npy(start + ", 'shape': (-1,)}"), "negative or too large"},
      {npy(start + ", 'shape': (4294967296, 4294967296, 0)}"), "negative or too large"},
      {npy(start + ", 'shape': (2 1)}"), "expected ) before '1)}'"},
      {npy(start + ", 'descr': '<f4'}"), "repeated key 'descr'"},
      {"\x93NUMPY\4\0\0\0"s, "version is 4.0"},
      {"\x93NUMPY\1\7\0\0"s, "version is 1.7"},
      {"\x93NUMPY\2\0\1\0\x10\0"s, "the limit is 1048576"},
  };
  for (const auto& [bytes, cause] : cases) expect_refusal(torch::ones({1}), bytes, cause);
}

}  // namespace
}  // namespace torch::scenarios
