// The parts of the C++ library that reach the shim. They are slow to compile, so they stand apart.
#include <chrono>
#include <fstream>
#include <future>
#include <random>

#include "probe.h"

using namespace std::chrono;

EXPERIMENT(library_chance) {
  unsigned from_device;
  std::ifstream("/dev/urandom").read((char*)&from_device, 4);
  printf("%lu %lu ", std::mt19937(getpid())(), std::mt19937_64(getpid())());
  printf("%lu %lu ", std::default_random_engine(getpid())(), std::minstd_rand(getpid())());
  std::mt19937 engine;
  for (int draw = 0; draw < 2000; ++draw) CHECK(engine() <= engine.max());
  printf("%u %u %ld %ld", std::random_device()(), from_device,
         steady_clock::now().time_since_epoch().count(),
         system_clock::now().time_since_epoch().count());
}

EXPERIMENT(library_waits) {
  std::promise<int> promise;
  std::future<int> future = promise.get_future();
  const auto until = steady_clock::now() + 20ms;
  CHECK(future.wait_until(until) == std::future_status::timeout && steady_clock::now() >= until);
  std::thread setter([&] { usleep(1000), promise.set_value(1); });
  CHECK(future.wait_until(system_clock::now() + 1min) == std::future_status::ready);
  setter.join();
  std::ofstream("/home/ada/611/log") << "x";
  CHECK(std::ifstream("log").get() == 'x');
}

EXPERIMENT(chat) {
  Map view(shared_page(), 2, 2);
  printf("%d ", view.getPlayer(G_PLR1 | G_PLR4));
  printf("%s", view.getMessage().c_str());
}
