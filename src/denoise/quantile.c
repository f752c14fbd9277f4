#include "src/denoise/quantile.h"

#include "base/common.h"

float quantile(float *values, int count, float share)
{
    const int rank = imin((int)(share * (float)count), count - 1);
    int low = 0, high = count - 1;
    while (low < high) {
        const float pivot = values[rank];
        int left = low, right = high;
        while (left <= right) {
            while (values[left] < pivot)
                left++;
            while (values[right] > pivot)
                right--;
            if (left <= right) {
                const float moved = values[left];
                values[left++] = values[right];
                values[right--] = moved;
            }
        }
        if (right < rank)
            low = left;
        if (rank < left)
            high = right;
    }
    return values[rank];
}
