/* Joins the sleeps on a frame's path with the GPU's waits and their blame. */
#ifndef ANALYSIS_GPU_SLEEPS_H
#define ANALYSIS_GPU_SLEEPS_H

#include "../gpu/wait_figures.h"
#include "parts.h"

/* It answers for the time up to now, and `waits` must outlive it. */
struct gpu_oracle gpu_oracle_of(struct wait_figures *waits);

#endif
