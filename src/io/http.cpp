#include "io/http.hpp"

#include <curl/curl.h>

#include <array>
#include <chrono>
#include <cstdlib>
#include <memory>
#include <thread>
#include <utility>

#include "core/error.hpp"
#include "io/support_files.hpp"
#include "io/text.hpp"

namespace eofcast::io {
namespace {

/// A busy server is asked again after 1, 2, 4 and 8 seconds, or when it says, unless a scheduler had better wait.
constexpr int most_retries = 4;
constexpr curl_off_t longest_wait_seconds = 300;

struct Transfer {
  const Request& request;
  Monitor& monitor;
  CURL* handle;
  Response response = {};
  bool announced = false;
  /// Bytes as they are sent, which may be compressed.
  curl_off_t received = 0;
};

void show_received(Transfer& transfer) {
  curl_off_t received = 0;
  curl_easy_getinfo(transfer.handle, CURLINFO_SIZE_DOWNLOAD_T, &received);
  transfer.monitor.advance(static_cast<double>(received - std::exchange(transfer.received, received)));
}

size_t on_body(char* bytes, size_t /*one*/, size_t count, void* context) {
  Transfer& transfer = *static_cast<Transfer*>(context);
  if (!std::exchange(transfer.announced, true)) {
    curl_off_t total = 0;
    curl_easy_getinfo(transfer.handle, CURLINFO_CONTENT_LENGTH_DOWNLOAD_T, &total);
    transfer.monitor.stage("Downloading " + transfer.request.name, total > 0 ? static_cast<double>(total) : 0);
  }
  if (!transfer.request.file->write({bytes, count})) {
    transfer.response.write_error = platform::last_error();
    return 0;
  }
  show_received(transfer);
  return count;
}

size_t on_header(char* bytes, size_t /*one*/, size_t count, void* context) {
  Response& response = static_cast<Transfer*>(context)->response;
  const std::string_view line(bytes, count);
  if (line.starts_with("HTTP/")) response = {};  // what came before was a redirect
  const size_t colon = line.find(':');
  const std::string name = lower_case(line.substr(0, colon)), value(trim(line.substr(colon + 1)));
  if (name == "etag") response.tag = value;
  if (name == "last-modified") response.modified = value;
  if (name == "content-length") response.length = value;
  return count;
}

int on_progress(void* context, curl_off_t, curl_off_t, curl_off_t, curl_off_t) {
  return static_cast<Transfer*>(context)->monitor.cancelled() ? 1 : 0;
}

/// A login leaves a cookie, which serves the later files of a run. It is never written down.
CURLSH* cookie_jar() {
  thread_local const std::unique_ptr<CURLSH, decltype(&curl_share_cleanup)> jar = [] {
    CURLSH* share = curl_share_init();
    curl_share_setopt(share, CURLSHOPT_SHARE, CURL_LOCK_DATA_COOKIE);
    return decltype(jar)(share, curl_share_cleanup);
  }();
  return jar.get();
}

/// Returns false, at once, if the answer stands.
bool wait_to_retry(CURL* handle, long status, int retries, Monitor& monitor) {
  curl_off_t seconds = 0;
  curl_easy_getinfo(handle, CURLINFO_RETRY_AFTER, &seconds);
  if ((status != 429 && status != 503) || retries == most_retries || seconds > longest_wait_seconds) return false;
  if (seconds <= 0) seconds = 1 << retries;
  monitor.say(fmt::format("The server is busy (status {}); asking again in {} s", status, seconds));
  for (curl_off_t tenth = 0; tenth < 10 * seconds; ++tenth) {
    monitor.check();
    std::this_thread::sleep_for(std::chrono::milliseconds(100));
  }
  return true;
}

void restrict_protocols(CURL* handle, bool only_https) {
#if CURL_AT_LEAST_VERSION(7, 85, 0)
  for (const CURLoption option : {CURLOPT_PROTOCOLS_STR, CURLOPT_REDIR_PROTOCOLS_STR})
    curl_easy_setopt(handle, option, only_https ? "https" : "http,https");
#else
  for (const CURLoption option : {CURLOPT_PROTOCOLS, CURLOPT_REDIR_PROTOCOLS})
    curl_easy_setopt(handle, option, long{only_https ? CURLPROTO_HTTPS : CURLPROTO_HTTP | CURLPROTO_HTTPS});
#endif
}

void set_policy(CURL* handle, const std::string& url) {
  curl_easy_setopt(handle, CURLOPT_URL, url.c_str());
  restrict_protocols(handle, lower_case(url).starts_with("https"));
  curl_easy_setopt(handle, CURLOPT_FOLLOWLOCATION, 1L);
  curl_easy_setopt(handle, CURLOPT_MAXREDIRS, 10L);
  curl_easy_setopt(handle, CURLOPT_FAILONERROR, 1L);
  curl_easy_setopt(handle, CURLOPT_NOSIGNAL, 1L);
  curl_easy_setopt(handle, CURLOPT_USERAGENT, "eofcast");
  curl_easy_setopt(handle, CURLOPT_ACCEPT_ENCODING, "");
  curl_easy_setopt(handle, CURLOPT_COOKIEFILE, "");
  curl_easy_setopt(handle, CURLOPT_SHARE, cookie_jar());
  curl_easy_setopt(handle, CURLOPT_NETRC, static_cast<long>(CURL_NETRC_OPTIONAL));
  if (const char* logins = std::getenv("NETRC"); logins && *logins)
    curl_easy_setopt(handle, CURLOPT_NETRC_FILE, logins);
  // A nightly job must end even if the server hangs.
  curl_easy_setopt(handle, CURLOPT_CONNECTTIMEOUT, 30L);
  curl_easy_setopt(handle, CURLOPT_LOW_SPEED_LIMIT, 100L);
  curl_easy_setopt(handle, CURLOPT_LOW_SPEED_TIME, 120L);
  if (const std::string& own = support_files().certificates; !own.empty())
    curl_easy_setopt(handle, CURLOPT_CAINFO, own.c_str());
  for (const char* variable : {"SSL_CERT_FILE", "CURL_CA_BUNDLE"})
    if (const char* bundle = std::getenv(variable); bundle && *bundle) curl_easy_setopt(handle, CURLOPT_CAINFO, bundle);
}

}  // namespace

Response transfer(const Request& request, Monitor& monitor) {
  static const CURLcode started = curl_global_init(CURL_GLOBAL_DEFAULT);
  std::array<char, CURL_ERROR_SIZE> detail{};
  const std::unique_ptr<CURL, decltype(&curl_easy_cleanup)> owner(started == CURLE_OK ? curl_easy_init() : nullptr,
                                                                  curl_easy_cleanup);
  CURL* handle = owner.get();
  if (!handle) return {.failure = "libcurl cannot start"};
  const std::unique_ptr<curl_slist, decltype(&curl_slist_free_all)> headers(
      request.unless_tag.empty() ? nullptr
                                 : curl_slist_append(nullptr, ("If-None-Match: " + request.unless_tag).c_str()),
      curl_slist_free_all);
  Transfer state{request, monitor, handle};
  set_policy(handle, request.url);
  curl_easy_setopt(handle, CURLOPT_NOBODY, request.file ? 0L : 1L);
  curl_easy_setopt(handle, CURLOPT_HTTPHEADER, headers.get());
  curl_easy_setopt(handle, CURLOPT_ERRORBUFFER, detail.data());
  curl_easy_setopt(handle, CURLOPT_WRITEFUNCTION, on_body);
  curl_easy_setopt(handle, CURLOPT_WRITEDATA, &state);
  curl_easy_setopt(handle, CURLOPT_HEADERFUNCTION, on_header);
  curl_easy_setopt(handle, CURLOPT_HEADERDATA, &state);
  curl_easy_setopt(handle, CURLOPT_XFERINFOFUNCTION, on_progress);
  curl_easy_setopt(handle, CURLOPT_XFERINFODATA, &state);
  curl_easy_setopt(handle, CURLOPT_NOPROGRESS, 0L);

  CURLcode result = CURLE_OK;
  int retries = 0;
  do {
    result = curl_easy_perform(handle);
    if (result == CURLE_ABORTED_BY_CALLBACK) throw Cancelled();
    curl_easy_getinfo(handle, CURLINFO_RESPONSE_CODE, &state.response.status);
  } while (wait_to_retry(handle, state.response.status, retries++, monitor));
  // Newer releases of libcurl count a block only after handing it over.
  if (state.announced) show_received(state);
  if (result != CURLE_OK) state.response.failure = detail[0] ? detail.data() : curl_easy_strerror(result);
  return state.response;
}

}  // namespace eofcast::io
