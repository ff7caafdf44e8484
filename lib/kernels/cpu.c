/*
 * Chooses each table of kernels for this CPU. A vector version may call the plain one for a short
 * row, so the choice stands apart from both.
 */
#include "kernels/cpu.h"

#include "kernels/bilinear.h"
#include "kernels/dense.h"
#include "kernels/descriptors.h"
#include "kernels/ferns.h"
#include "kernels/filter.h"
#include "kernels/loops.h"
#include "kernels/panel.h"
#include "kernels/scan.h"

#ifdef __aarch64__
#include <sys/auxv.h>
#endif

const fm_bilinear_kernels *fm_bilinear(void)
{
    return fm_cpu_has_vectors() ? &fm_bilinear_vector : &fm_bilinear_plain;
}

const fm_dense_kernels *fm_dense(void)
{
    return fm_cpu_has_vectors() ? &fm_dense_vector : &fm_dense_plain;
}

const fm_descriptor_kernels *fm_descriptors(void)
{
    return fm_cpu_has_vectors() ? &fm_descriptors_vector : &fm_descriptors_plain;
}

const fm_fern_kernels *fm_ferns(void)
{
    return fm_cpu_has_vectors() ? &fm_ferns_vector : &fm_ferns_plain;
}

const fm_filter_kernels *fm_filter(void)
{
    return fm_cpu_has_vectors() ? &fm_filter_vector : &fm_filter_plain;
}

const fm_loop_kernels *fm_loops(void)
{
    return fm_cpu_has_vectors() ? &fm_loops_vector : &fm_loops_plain;
}

const fm_scan_kernels *fm_scan(void)
{
    return fm_cpu_has_vectors() ? &fm_scan_vector : &fm_scan_plain;
}

fm_panel_kernel fm_panel_kernel_at(size_t rank)
{
    const struct {
        fm_panel_kernel kernel;
        bool runs;
    } choices[] = {
#if defined(__x86_64__)
        {fm_panel_dot, __builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512vnni")},
        {fm_panel_avx512, __builtin_cpu_supports("avx512bw")},
#elif defined(__aarch64__)
        {fm_panel_dot, getauxval(AT_HWCAP) & HWCAP_ASIMDDP},
#endif
        {fm_panel_vector, fm_cpu_has_vectors()},
        {fm_panel_plain, true}
    };
    for (size_t i = 0; i < sizeof choices / sizeof *choices; i++)
        if (choices[i].runs && rank-- == 0)
            return choices[i].kernel;
    return NULL;
}
