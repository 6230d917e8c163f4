#include "partitions/mpi/communicator.hpp"

#include <mpi.h>
#include <omp.h>
#include <sched.h>

#include <cstdio>
#include <cstdlib>
#include <thread>

#include "partitions/mpi/chores.hpp"
#include "partitions/mpi/launcher.hpp"
#include "partitions/mpi/traffic.hpp"
#include "partitions/support/errors.hpp"
#include "partitions/support/stopwatch.hpp"

namespace lockstep {
namespace {

// MPI counts are ints. A long message goes in pieces of this size and ends with a shorter one.
constexpr size_t piece_bytes = size_t{1} << 30;
constexpr int tag = 0;

MPI_Comm failure_channel = MPI_COMM_NULL;
Traffic traffic;

struct HostLayout {
  int hosts = 1;
  int ranks_here = 1;
  int cores_here = static_cast<int>(std::thread::hardware_concurrency());
} host_layout;

cpu_set_t own_cores() {
  cpu_set_t cores{};
  sched_getaffinity(0, sizeof cores, &cores);
  // With OMP_PROC_BIND this thread is pinned already, and only OpenMP knows what the rank was given.
  for (int place = 0; place < omp_get_num_places(); ++place) {
    std::vector<int> ids(omp_get_place_num_procs(place));
    omp_get_place_proc_ids(place, ids.data());
    for (const int id : ids) CPU_SET(id, &cores);
  }
  return cores;
}

/// Collective.
HostLayout find_host_layout() {
  MPI_Comm host = MPI_COMM_NULL;
  MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &host);
  HostLayout layout;
  MPI_Comm_size(host, &layout.ranks_here);
  int place = 0;
  MPI_Comm_rank(host, &place);
  const int first_here = place == 0 ? 1 : 0;
  MPI_Allreduce(&first_here, &layout.hosts, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
  // A scheduler may give the job only some of the host's cores.
  cpu_set_t cores = own_cores();
  MPI_Allreduce(MPI_IN_PLACE, &cores, sizeof cores, MPI_BYTE, MPI_BOR, host);
  layout.cores_here = CPU_COUNT(&cores);
  MPI_Comm_free(&host);
  return layout;
}

[[nodiscard]] Busy in_collective(size_t own_bytes) {
  ++traffic.collectives;
  traffic.collective_bytes += static_cast<int64_t>(own_bytes);
  return Busy(Chore::allreduce);
}

template <class Post>
void in_pieces(size_t bytes, const Post& post) {
  for (size_t done = 0; done <= bytes; done += piece_bytes) {
    post(done, static_cast<int>(std::min(piece_bytes, bytes - done)));
  }
}

template <class T>
void reduce_as(int ranks, Reduction how, std::span<T> values, MPI_Datatype type) {
  if (ranks == 1) return;
  const Busy busy = in_collective(values.size_bytes());
  MPI_Op operation = MPI_SUM;
  if (how != Reduction::sum) operation = how == Reduction::min ? MPI_MIN : MPI_MAX;
  in_pieces(values.size_bytes(), [&](size_t done, int bytes) {
    MPI_Allreduce(MPI_IN_PLACE, values.data() + done / sizeof(T), bytes / static_cast<int>(sizeof(T)), type,
                  operation, MPI_COMM_WORLD);
  });
}

}  // namespace

Traffic Traffic::so_far() { return traffic; }

Traffic Traffic::since(const Traffic& earlier) {
  Traffic added = traffic;
  for (size_t rank = 0; rank < earlier.bytes_to.size(); ++rank)
    added.bytes_to[rank] -= earlier.bytes_to[rank];
  added.sends -= earlier.sends;
  added.collectives -= earlier.collectives;
  added.collective_bytes -= earlier.collective_bytes;
  return added;
}

Communicator Communicator::world() {
  Communicator world;
  int running = 0;
  MPI_Initialized(&running);
  if (running != 0) {
    MPI_Comm_rank(MPI_COMM_WORLD, &world.rank_);
    MPI_Comm_size(MPI_COMM_WORLD, &world.size_);
  }
  return world;
}

int Communicator::hosts() const { return size_ == 1 ? 1 : host_layout.hosts; }
int Communicator::ranks_on_host() const { return size_ == 1 ? 1 : host_layout.ranks_here; }
int Communicator::cores_per_rank() const { return std::max(1, host_layout.cores_here / ranks_on_host()); }

void Communicator::reduce(Reduction how, std::span<int64_t> values) const {
  reduce_as(size_, how, values, MPI_INT64_T);
}
void Communicator::reduce(Reduction how, std::span<uint64_t> values) const {
  reduce_as(size_, how, values, MPI_UINT64_T);
}
void Communicator::reduce(Reduction how, std::span<double> values) const {
  reduce_as(size_, how, values, MPI_DOUBLE);
}
void Communicator::reduce(Reduction how, std::span<float> values) const {
  reduce_as(size_, how, values, MPI_FLOAT);
}

void Communicator::all_gather_bytes(const void* mine, void* all, size_t bytes) const {
  if (size_ == 1) {
    std::copy_n(static_cast<const char*>(mine), bytes, static_cast<char*>(all));
    return;
  }
  const int count = checked_cast<int>(bytes, "a gathered value");
  const Busy busy = in_collective(bytes);
  MPI_Allgather(mine, count, MPI_BYTE, all, count, MPI_BYTE, MPI_COMM_WORLD);
}

void Communicator::broadcast_bytes(void* data, size_t bytes, int from) const {
  if (size_ == 1) return;
  const Busy busy = in_collective(rank_ == from ? bytes : 0);
  in_pieces(bytes, [&](size_t done, int count) {
    MPI_Bcast(static_cast<char*>(data) + done, count, MPI_BYTE, from, MPI_COMM_WORLD);
  });
}

std::vector<size_t> Communicator::transpose(const std::vector<size_t>& per_rank) const {
  std::vector<size_t> result = per_rank;
  if (size_ > 1) {
    const Busy busy = in_collective(per_rank.size() * sizeof(size_t));
    MPI_Alltoall(per_rank.data(), sizeof(size_t), MPI_BYTE, result.data(), sizeof(size_t), MPI_BYTE,
                 MPI_COMM_WORLD);
  }
  return result;
}

void Communicator::together(const std::function<void()>& work) const {
  if (size_ == 1) {
    work();
    return;
  }
  std::string message;
  int64_t status = 0;
  try {
    work();
  } catch (const std::exception& failure) {
    message = failure.what();
    status = exit_status_of(failure);
  }
  const auto first = static_cast<int>(min<int64_t>(status != 0 ? rank_ : size_));
  if (first == size_) return;
  broadcast(message, first);
  broadcast_bytes(&status, sizeof status, first);
  if (status == InputError::exit_status) throw InputError("{}", message);
  throw RunError("{}", message);
}

struct Transfers::Request {
  MPI_Request handle = MPI_REQUEST_NULL;
};

Transfers::Transfers() = default;
Transfers::~Transfers() = default;

void Transfers::send_bytes(int rank, const void* data, size_t bytes) {
  const Busy busy(Chore::wait);
  ++traffic.sends;
  traffic.bytes_to[rank] += static_cast<int64_t>(bytes);
  in_pieces(bytes, [&](size_t done, int count) {
    MPI_Isend(static_cast<const char*>(data) + done, count, MPI_BYTE, rank, tag, MPI_COMM_WORLD,
              &requests_.emplace_back().handle);
  });
}

void Transfers::receive_bytes(int rank, void* data, size_t bytes) {
  const Busy busy(Chore::wait);
  in_pieces(bytes, [&](size_t done, int count) {
    MPI_Irecv(static_cast<char*>(data) + done, count, MPI_BYTE, rank, tag, MPI_COMM_WORLD,
              &requests_.emplace_back().handle);
  });
}

void Transfers::receive_unsized(int rank, Array<char>& bytes) {
  const Busy busy(Chore::wait);
  bytes.clear();
  int count = 0;
  do {
    MPI_Message message = MPI_MESSAGE_NULL;
    MPI_Status status;
    MPI_Mprobe(rank, tag, MPI_COMM_WORLD, &message, &status);
    MPI_Get_count(&status, MPI_BYTE, &count);
    bytes.resize(bytes.size() + count);
    MPI_Mrecv(bytes.data() + bytes.size() - count, count, MPI_BYTE, &message, MPI_STATUS_IGNORE);
  } while (static_cast<size_t>(count) == piece_bytes);
}

void Transfers::wait() {
  if (requests_.empty()) return;
  const Busy busy(Chore::wait);
  for (Request& request : requests_) MPI_Wait(&request.handle, MPI_STATUS_IGNORE);
  requests_.clear();
}

MpiSession::MpiSession() : started_(started_by_launcher()) {
  if (!started_) return;
  int provided = 0;
  MPI_Init_thread(nullptr, nullptr, MPI_THREAD_FUNNELED, &provided);
  MPI_Comm_dup(MPI_COMM_WORLD, &failure_channel);
  host_layout = find_host_layout();
  traffic.bytes_to.resize(Communicator::world().size());
}

MpiSession::~MpiSession() {
  // mpirun kills the ranks that outlive a failed one, so output must be out before any may leave.
  std::fflush(nullptr);
  if (!started_) return;
  MPI_Barrier(MPI_COMM_WORLD);
  MPI_Finalize();
}

void MpiSession::report_failure(const std::string& message, int status) const {
  int all_failed = 1;
  if (started_) {
    constexpr double patience_seconds = 5;
    MPI_Request arrival = MPI_REQUEST_NULL;
    MPI_Ibarrier(failure_channel, &arrival);
    const Stopwatch waited;
    do {
      std::this_thread::yield();
      MPI_Test(&arrival, &all_failed, MPI_STATUS_IGNORE);
    } while (all_failed == 0 && waited.seconds() < patience_seconds);
  }
  if (all_failed == 0 || Communicator::world().is_root()) std::fprintf(stderr, "%s\n", message.c_str());
  if (all_failed == 0) MPI_Abort(MPI_COMM_WORLD, status);
}

}  // namespace lockstep
