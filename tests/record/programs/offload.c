/* Sums 0 to 99 in a target region, which runs on the host. */
#include <stdio.h>

int main(void)
{
    int sum = 0;
#pragma omp target teams distribute parallel for num_teams(3) reduction(+ : sum) map(tofrom : sum)
    for (int i = 0; i < 100; i++)
        sum += i;
    printf("%d\n", sum);
    return 0;
}
