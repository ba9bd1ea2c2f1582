int solve(void);

int main(void)
{
    return solve();
}
