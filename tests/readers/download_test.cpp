#include <arpa/inet.h>
#include <sys/socket.h>
#include <unistd.h>

#include <array>
#include <mutex>
#include <thread>

#include "readers/fixtures.hpp"

namespace eofcast::testing {
namespace {

/// Serves one file on a free port of 127.0.0.1.
class Server {
 public:
  struct Offer {
    std::string body, headers;
    std::string status = "200 OK";
    /// Bytes to leave out at the end.
    size_t cut = 0;
    bool states_length = true;
  };

  Server() : socket_(socket(AF_INET, SOCK_STREAM, 0)) {
    sockaddr_in address{.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
    socklen_t size = sizeof address;
    auto* generic = reinterpret_cast<sockaddr*>(&address);
    if (bind(socket_, generic, size) != 0 || listen(socket_, 4) != 0 || getsockname(socket_, generic, &size) != 0)
      throw Error("cannot start the test's server");
    port_ = ntohs(address.sin_port);
    thread_ = std::thread([this] {
      for (int client = 0; (client = accept(socket_, nullptr, nullptr)) >= 0; close(client)) answer(client);
    });
  }
  Server(const Server&) = delete;
  Server& operator=(const Server&) = delete;
  ~Server() {
    shutdown(socket_, SHUT_RDWR);
    thread_.join();
    close(socket_);
  }

  std::string url(const std::string& start = "http://") const {
    return fmt::format("{}127.0.0.1:{}/data", start, port_);
  }
  void offer(Offer offer) {
    const std::lock_guard lock(mutex_);
    offer_ = std::move(offer);
  }

 private:
  void answer(int client) {
    std::array<char, 4096> buffer{};
    const std::string request(buffer.data(), std::max<ssize_t>(0, recv(client, buffer.data(), buffer.size(), 0)));
    const std::lock_guard lock(mutex_);
    const bool known = offer_.headers.starts_with("ETag: ") &&
                       request.find("If-None-Match: " + offer_.headers.substr(6)) != request.npos;
    std::string reply = fmt::format("HTTP/1.1 {}\r\nConnection: close\r\n{}",
                                    known ? "304 Not Modified" : offer_.status, offer_.headers);
    reply += offer_.states_length ? fmt::format("Content-Length: {}\r\n\r\n", offer_.body.size()) : "\r\n";
    if (!known && request.starts_with("GET")) reply += offer_.body.substr(0, offer_.body.size() - offer_.cut);
    send(client, reply.data(), reply.size(), MSG_NOSIGNAL);
  }

  int socket_, port_ = 0;
  std::mutex mutex_;
  Offer offer_;
  std::thread thread_;
};

class Progress : public Monitor {
 public:
  void stage(const std::string& /*name*/, double total) override { promised += total; }
  void advance(double units) override { done += units; }
  bool cancelled() override { return cancel; }

  double promised = 0, done = 0;
  bool cancel = false;
};

class Downloads : public Reading {
 protected:
  Downloads() {
    setenv("XDG_CACHE_HOME", scratch.path("cache").c_str(), 1);
    setenv("no_proxy", "127.0.0.1", 1);
  }
  ~Downloads() override { unsetenv("XDG_CACHE_HOME"); }

  std::string fetch(const std::string& url) { return shown(io::read_series({.files = {url}}, {}, progress)); }
  std::string fetch() { return fetch(server.url()); }

  size_t cached_files() const {
    size_t count = 0;
    for (const auto& entry : std::filesystem::recursive_directory_iterator(scratch.path("cache")))
      count += entry.is_regular_file();
    return count;
  }

  Server server;
  Progress progress;
};

TEST_F(Downloads, FetchesAgainOnlyWhenTheFileChanges) {
  using Versions = std::pair<std::string, std::string>;
  for (const auto& [before, after] :
       {Versions{"ETag: \"1\"\r\n", "ETag: \"2\"\r\n"}, Versions{"Last-Modified: Tue, 02 Jan 2024 00:00:00 GMT\r\n",
                                                                 "Last-Modified: Mon, 01 Jan 2024 00:00:00 GMT\r\n"}}) {
    progress.promised = progress.done = 0;
    server.offer({"2000,1\n2001,2\n", before});
    EXPECT_EQ(fetch(), "1 | 2");
    EXPECT_EQ(fetch(), "1 | 2");
    EXPECT_EQ(std::pair(progress.promised, progress.done), std::pair(14.0, 14.0));
    server.offer({"2000,1\n2001,3\n", after});
    EXPECT_EQ(fetch(), "1 | 3");
  }
  for (const char* value : {"4", "5"}) {  // a server that tells nothing of versions
    server.offer({fmt::format("2000,{}\n", value)});
    EXPECT_EQ(fetch(), value);
  }
}

TEST_F(Downloads, CachesNoPartialFile) {
  const std::string bytes = read_text(write(daily_grid(1)));
  server.offer({.body = bytes, .cut = 8});
  EXPECT_REFUSED(DataError, server.url() + ": cannot download", fetch());
  server.offer({.body = bytes, .cut = 8, .states_length = false});
  EXPECT_REFUSED(DataError, server.url() + ": the file is truncated", fetch());
  server.offer({"<html>Log in</html>"});
  EXPECT_REFUSED(DataError, "HTML", fetch());
  server.offer({bytes});
  progress.cancel = true;
  EXPECT_THROW(fetch(), Cancelled);
  EXPECT_EQ(cached_files(), 0U);
  progress.cancel = false;
  EXPECT_EQ(fetch(), "0 1 2 10 11 12");
}

TEST_F(Downloads, NeverFallsBackOnAnOldCopy) {
  server.offer({"2000,1\n"});
  EXPECT_EQ(fetch(), "1");
  server.offer({.headers = "Retry-After: 3600\r\n", .status = "503 Unavailable"});
  EXPECT_REFUSED(DataError, "503); an earlier copy, which may be out of date", fetch());
}

TEST_F(Downloads, SpeaksOnlyHttpAndKeepsPasswordsOutOfMessages) {
  server.offer({.status = "404 Not Found"});
  EXPECT_REFUSED(DataError, server.url() + ": cannot download",
                 fetch(server.url("http://me:secret@") + "?token=secret"));
  EXPECT_REFUSED(DataError, "cannot download", fetch(server.url("https://")));  // the server has no TLS
  const std::string local = "file://" + scratch.write("local.csv", "2000,1\n");
  EXPECT_REFUSED(UsageError, "expected an HTTPS address", fetch(local));
  server.offer({.headers = "Location: " + local + "\r\n", .status = "302 Found"});
  EXPECT_REFUSED(DataError, "cannot download", fetch());
}

}  // namespace
}  // namespace eofcast::testing
