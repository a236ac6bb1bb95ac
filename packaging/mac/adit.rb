# A Homebrew formula that builds the clone named by $HOMEBREW_ADIT_SOURCE; see docs/install.md.
class Adit < Formula
  desc "No-fee GPU miner for Ergo and Neptune Cash"
  license "MIT"
  head "file://#{ENV.fetch("HOMEBREW_ADIT_SOURCE", "/usr/local/src/adit")}", using: :git, branch: "main"

  depends_on "cmake" => :build
  depends_on "opencl-headers" => :build
  depends_on "pkgconf" => :build
  depends_on "curl"
  depends_on "jansson"
  depends_on "libevent"
  depends_on "openssl@3"

  def install
    system "cmake", "-S", ".", "-B", "build", "-DADIT_CUDA=OFF", *std_cmake_args
    system "cmake", "--build", "build"
    system "cmake", "--install", "build"
  end

  def caveats
    "Run `adit check` first. #{opt_pkgshare}/adit.plist is a job for launchd, and starts nothing by itself."
  end

  test do
    system bin/"adit", "check", "-d", "cpu", "--only", "hashes"
  end
end
