// MPI's C++ bindings, and an exception that unwinds through an MPI call.
#include <mpi.h>

#include <stdexcept>

static void throw_error(MPI_Comm *, int *, ...)
{
    throw std::runtime_error("MPI");
}

int main()
{
    MPI::Init();
    int value = 1;
    MPI::COMM_WORLD.Allreduce(MPI::IN_PLACE, &value, 1, MPI::INT, MPI::SUM);

    MPI_Errhandler handler;
    MPI_Comm_create_errhandler(throw_error, &handler);
    MPI_Comm_set_errhandler(MPI_COMM_WORLD, handler);
    try {
        MPI_Send(&value, 1, MPI_INT, 99, 0, MPI_COMM_WORLD);
    } catch (std::runtime_error const &) {
        value++;
    }
    MPI::COMM_WORLD.Barrier();
    MPI::Finalize();
    return value == 3 ? 0 : 1;
}
