#include "cli/program/mpi_team.hpp"

#include <mpi.h>

#include <chrono>
#include <list>
#include <thread>

#include "cli/commands.hpp"

namespace eofcast::cli {
namespace {

enum Tag { trial = 1, announcement = 2 };

class MpiTeam : public app::Team {
 public:
  MpiTeam() {
    MPI_Comm_rank(MPI_COMM_WORLD, &rank_);
    MPI_Comm_size(MPI_COMM_WORLD, &size_);
  }

  int rank() const override { return rank_; }
  int size() const override { return size_; }
  void send(int to, const std::string& text) override { post(to, trial, text); }
  std::optional<Message> poll() override { return receive(trial); }

  void announce(std::optional<size_t> study) override {
    for (int to = 1; to < size_; ++to) post(to, announcement, study ? std::to_string(*study) : "");
  }

  /// It sleeps between looks, since MPI's own waiting keeps a core busy.
  std::optional<size_t> await(Monitor& monitor) override {
    for (;; std::this_thread::sleep_for(std::chrono::milliseconds(20))) {
      monitor.check();
      if (const auto message = receive(announcement))
        return message->text.empty() ? std::nullopt : std::optional<size_t>(std::stoul(message->text));
    }
  }

  void finish_sending() {
    for (Parcel& parcel : outbox_) MPI_Wait(&parcel.request, MPI_STATUS_IGNORE);
    outbox_.clear();
  }

 private:
  struct Parcel {
    std::string text;
    MPI_Request request = MPI_REQUEST_NULL;
  };

  /// It does not wait, so two ranks that send to each other cannot block.
  void post(int to, Tag tag, const std::string& text) {
    Parcel& parcel = outbox_.emplace_back(Parcel{text});
    MPI_Isend(parcel.text.data(), static_cast<int>(text.size()), MPI_CHAR, to, tag, MPI_COMM_WORLD, &parcel.request);
    drop_delivered();
  }

  void drop_delivered() {
    outbox_.remove_if([](Parcel& parcel) {
      int delivered = 0;
      MPI_Test(&parcel.request, &delivered, MPI_STATUS_IGNORE);
      return delivered != 0;
    });
  }

  std::optional<Message> receive(Tag tag) {
    drop_delivered();
    int arrived = 0, length = 0;
    MPI_Status status;
    // The first probe may only make the library take in what has arrived.
    for (int look = 0; look < 2 && arrived == 0; ++look)
      MPI_Iprobe(MPI_ANY_SOURCE, tag, MPI_COMM_WORLD, &arrived, &status);
    if (arrived == 0) return std::nullopt;
    MPI_Get_count(&status, MPI_CHAR, &length);
    Message message{status.MPI_SOURCE, std::string(length, '\0')};
    MPI_Recv(message.text.data(), length, MPI_CHAR, message.from, tag, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    return message;
  }

  int rank_ = 0, size_ = 1;
  std::list<Parcel> outbox_;
};

}  // namespace

int run_under_mpi(const std::vector<std::string>& arguments) {
  int provided = 0;
  MPI_Init_thread(nullptr, nullptr, MPI_THREAD_SERIALIZED, &provided);
  MpiTeam team;
  const int status = run_command_line(arguments, &team);
  if (status != 0) MPI_Abort(MPI_COMM_WORLD, status);
  team.finish_sending();
  MPI_Finalize();
  return status;
}

}  // namespace eofcast::cli
