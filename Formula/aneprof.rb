class Aneprof < Formula
  desc "Profiling daemon for Core ML models on a shared Mac"
  # The tap is aneprof's own repository, so that is what is built. Homebrew reads the version from the tag.
  url "file://#{File.dirname(__dir__)}", using: :git, tag: "v0.2.0"
  license "MIT"
  head "file://#{File.dirname(__dir__)}", using: :git, branch: "main"

  depends_on "boost" => :build
  depends_on "cli11" => :build
  depends_on "cmake" => :build
  depends_on "doctest" => :build
  depends_on "ninja" => :build
  depends_on "nlohmann-json" => :build
  depends_on "node" => :build
  depends_on "toml11" => :build
  depends_on "abseil"
  depends_on "fmt"
  depends_on "libarchive"
  depends_on "libpq"
  depends_on macos: :sonoma
  depends_on "onnxruntime"
  depends_on "openssl@3"
  depends_on "protobuf"
  depends_on "spdlog"
  depends_on "sqlite"

  def install
    system "npm", "--prefix", "clients/web", "ci", "--no-audit", "--no-fund"
    system "npm", "--prefix", "clients/web", "run", "build"
    system "cmake", "-S", ".", "-B", "build", "-G", "Ninja", "-DWARNINGS_ARE_ERRORS=OFF", *std_cmake_args
    system "cmake", "--build", "build"
    system "cmake", "--install", "build"
  end

  service do
    run opt_bin/"aneprofd"
    keep_alive successful_exit: false
    # Any other type throttles CPU and I/O, and so changes the timings.
    process_type :interactive
    error_log_path var/"log/aneprofd.log"
  end

  test do
    assert_match version.to_s, shell_output("#{bin}/aneprof --version") unless version.head?
    assert_match "listen", shell_output("#{bin}/aneprofd --print-config")
  end
end
