/* One cell of each routine on a field, for the C versions and for the ends of vector rows. */
#ifndef KERNELS_CPU_MOTION_FIELD_H
#define KERNELS_CPU_MOTION_FIELD_H

#include "kernels/cpu/motion/motion_dsp.h"

/* Solves the sum of the equations of a cell and of those of its four neighbours that agree. */
Vector solve_cell(const FitRow rows[3], int column, int columns);

/* The 3x3 median of each component. */
Vector median_cell(const Vector *const rows[3], int column, int columns);

#endif
