/* Compiled as C and as C++. Prints two paks' reports as JSON. */
#include <pak.h>
#include <stdlib.h>

static void expect(int condition)
{
    if (!condition)
        abort();
}

static int returns(int early)
{
    PAK_FUNCTION(pak_default());
    if (early)
        return 1;
    PAK_SCOPE(pak_default(), "late");
    return 0;
}

static void jumps(struct pak *pak)
{
    for (int i = 0;; i++) {
        PAK_SCOPE(pak, "loop");
        if (i == 0)
            continue;
        if (i == 2)
            break;
    }
    {
        PAK_SCOPE(pak, "goto");
        goto out;
    }
out:;
}

static void changing_names(struct pak *pak)
{
    char name[] = "name0";
    for (int i = 0; i < 2; i++, name[4]++) {
        PAK_SCOPE(pak, name);
        PAK_SCOPE(pak, i ? "odd" : "even");
        expect(pak_begin(pak, name) == 0 && pak_end(pak, name) == 0);
    }
    expect(pak_begin_n(pak, "padded  ", 6) == 0 && pak_stop(pak, pak_register(pak, "padded")) == 0);
}

static void shared_site(struct pak *pak)
{
    PAK_SCOPE(pak, "shared");
}

#ifdef __cplusplus
namespace sea
{
template <class T> struct Grid {
    static void melt(T value)
    {
        PAK_FUNCTION(pak_default());
        throw value;
    }
};
} // namespace sea

template <class T> static void throws()
{
    try {
        sea::Grid<T>::melt(1);
    } catch (T) {
    }
}
#endif

int main(void)
{
    expect(!pak_default());
    returns(0);
    struct pak *const first = pak_new(MPI_COMM_NULL, 0);
    struct pak *const second = pak_new(MPI_COMM_NULL, 0);
    expect(pak_default() == first && pak_serial(first) != pak_serial(second));
    returns(0);
    returns(1);
    jumps(first);
    changing_names(first);
#ifdef __cplusplus
    throws<int>();
    throws<double>();
#endif
    for (int i = 0; i < 5; i++)
        shared_site(i % 2 ? second : first);
    int paks = 0;
    int names = 0;
    {
        PAK_SCOPE((paks++, first), (names++, "last"));
    }
#ifdef PAK_DISABLE
    expect(paks == 0 && names == 0);
#else
    expect(paks == 1 && names == 1);
#endif
    pak_report_with(first, NULL, "json");
    pak_delete(first);
    expect(pak_default() == second);
    pak_report_with(second, NULL, "json");
    pak_delete(second);
    expect(!pak_default());
    return 0;
}
