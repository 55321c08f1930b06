#include <dlfcn.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <clocale>
#include <csignal>
#include <cstdlib>

#include "core/platform.hpp"

namespace eofcast::platform {

std::string host_name() {
  std::array<char, 65> name{};
  gethostname(name.data(), name.size() - 1);
  return name.data();
}

long process_id() { return getpid(); }

bool process_exists(long id) { return id > 0 && (kill(static_cast<pid_t>(id), 0) == 0 || errno == EPERM); }

bool set_default_variable(const char* name, const char* value) { return setenv(name, value, 0) == 0; }

void survive_failed_writes() {
  std::signal(SIGXFSZ, SIG_IGN);
  std::signal(SIGPIPE, SIG_IGN);
}

std::optional<std::size_t> terminal_width() {
  if (isatty(STDERR_FILENO) == 0) return std::nullopt;
  winsize size{};
  return ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 0 ? size.ws_col : 80;
}

void* loaded_function(const char* name) { return dlsym(RTLD_DEFAULT, name); }

std::shared_ptr<void> utf8_locale() {
  const locale_t own = newlocale(LC_CTYPE_MASK, "C.UTF-8", nullptr);
  return {own, [before = uselocale(own)](locale_t locale) {
            uselocale(before);
            if (locale) freelocale(locale);
          }};
}

}  // namespace eofcast::platform
