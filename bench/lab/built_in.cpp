// The built-in networks, written out in the lab's own file format.
#include <sstream>

#include "bench/lab/network_file.hpp"

namespace lab {
namespace {

class network_writer {
 public:
  explicit network_writer(const char* input_sizes) {
    text_ << "tenlay network 1\ninput image sizes=" << input_sizes << "\n";
    add("quantize", "quantized");
  }

  const std::string& last() const { return last_; }

  /// Reads the last tensor, unless told another.
  void add(const char* kind, const std::string& name, const std::string& rest = "", const std::string& from = "") {
    text_ << kind << " " << name << " " << (from.empty() ? last_ : from) << (rest.empty() ? "" : " ") << rest << "\n";
    last_ = name;
  }

  struct filter {
    int channels, kernel = 1, stride = 1, groups = 1;
  };

  void conv(const std::string& name, filter shape, const std::string& activation, const std::string& from = "") {
    std::string rest = "channels=" + std::to_string(shape.channels) + " kernel=" + std::to_string(shape.kernel);
    if (shape.stride > 1) rest += " stride=" + std::to_string(shape.stride);
    if (shape.kernel > 1) rest += " padding=" + std::to_string(shape.kernel / 2);
    if (shape.groups > 1) rest += " groups=" + std::to_string(shape.groups);
    add("conv", name, activation.empty() ? rest : rest + " activation=" + activation, from);
  }

  void classify(int classes) {
    add("global_avg_pool", "pool");
    add("reshape", "features", "sizes=1,-1");
    add("linear", "classifier", "channels=" + std::to_string(classes));
  }

  std::string finish() {
    add("dequantize", "result");
    return text_.str() + "output result\n";
  }

 private:
  std::ostringstream text_;
  std::string last_ = "image";
};

std::string one_conv() {
  network_writer net("1,3,96,96");
  net.conv("conv", {16, 3}, "");
  return net.finish();
}

std::string ds_cnn() {
  network_writer net("1,1,49,10");
  net.add("conv", "stem", "channels=64 kernel=10,4 stride=2 padding=4,1,5,1 activation=relu");
  for (int block = 1; block <= 4; ++block) {
    net.conv("depthwise" + std::to_string(block), {64, 3, 1, 64}, "relu");
    net.conv("pointwise" + std::to_string(block), {64}, "relu");
  }
  net.classify(12);
  net.add("softmax", "softmax");
  return net.finish();
}

std::string mobilenet_v2() {
  struct stage {
    int expansion, channels, blocks, stride;
  };
  network_writer net("1,3,224,224");
  int channels = 32;
  int number = 0;
  net.conv("stem", {channels, 3, 2}, "relu6");
  for (const stage next : {stage{1, 16, 1, 1},
                           {6, 24, 2, 2},
                           {6, 32, 3, 2},
                           {6, 64, 4, 2},
                           {6, 96, 3, 1},
                           {6, 160, 3, 2},
                           {6, 320, 1, 1}}) {
    for (int block = 0; block < next.blocks; ++block, channels = next.channels) {
      const std::string name = "block" + std::to_string(++number);
      const std::string shortcut = net.last();
      const int wide = channels * next.expansion;
      if (next.expansion > 1) net.conv(name + ".expand", {wide}, "relu6");
      net.conv(name + ".depthwise", {wide, 3, block == 0 ? next.stride : 1, wide}, "relu6");
      net.conv(name + ".project", {next.channels}, "");
      if (block > 0) net.add("add", name, shortcut);
    }
  }
  net.conv("head", {1280}, "relu6");
  net.classify(1000);
  return net.finish();
}

std::string resnet18() {
  network_writer net("1,3,224,224");
  net.conv("stem", {64, 7, 2}, "relu");
  net.add("max_pool", "stem.pool", "kernel=3 stride=2 padding=1");
  for (int block = 0; block < 8; ++block) {
    const std::string name = "block" + std::to_string(block + 1);
    const std::string start = net.last();
    const int channels = 64 << block / 2;
    const int stride = block > 0 && block % 2 == 0 ? 2 : 1;
    if (stride > 1) net.conv(name + ".shortcut", {channels, 1, stride}, "");
    const std::string shortcut = net.last();
    net.conv(name + ".first", {channels, 3, stride}, "relu", start);
    net.conv(name + ".second", {channels, 3}, "");
    net.add("add", name, shortcut + " activation=relu");
  }
  net.classify(1000);
  return net.finish();
}

}  // namespace

std::string built_in_text(const std::string& name) {
  if (name == "one_conv") return one_conv();
  if (name == "ds_cnn") return ds_cnn();
  if (name == "mobilenet_v2") return mobilenet_v2();
  return name == "resnet18" ? resnet18() : "";
}

}  // namespace lab
