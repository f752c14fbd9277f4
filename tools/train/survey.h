/* What the survey's network learns from; tools/training/survey.py reads it. */
#ifndef TOOLS_TRAIN_SURVEY_H
#define TOOLS_TRAIN_SURVEY_H

#include "tools/train/example.h"

/*
 * Writes four surveys of luma and one of each chroma plane to standard output, all in floats. Each
 * has its plane, tube length, rows and columns; the brightness, the class means and the planes
 * after the first of every measured tube; and for one other tube in each cell, its brightness and
 * three sets of class means: of the tube squared, of the tube times its error, and of its error
 * squared.
 */
void survey_print(const Example *example);

#endif
