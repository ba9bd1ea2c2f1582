// Scopes in C++, in code that is not handed a pak.
//
//     mpicxx ice.cpp $(pkg-config --cflags --libs pak) -o ice
//     mpiexec -n 2 ./ice
#include <pak.h>

#include <stdexcept>
#include <vector>

namespace ice
{
template <typename Real> void melt(std::vector<Real> &thickness, Real amount)
{
    PAK_FUNCTION(pak_default());
    for (Real &cell : thickness) {
        if (cell < amount)
            throw std::range_error("no ice left"); // stops the timer too
        cell -= amount;
    }
}
} // namespace ice

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    struct pak *pak = pak_new(MPI_COMM_WORLD, 0);

    std::vector<double> thickness(10000, 1.0);
    for (int day = 0; day < 5; day++) {
        PAK_SCOPE(pak, "step");
        try {
            ice::melt(thickness, 0.4);
        } catch (std::range_error const &) {
            thickness.assign(thickness.size(), 1.0);
        }
    }

    pak_report_with(pak, stdout, "flat");
    pak_delete(pak);
    MPI_Finalize();
}
